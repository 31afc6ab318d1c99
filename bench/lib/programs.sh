# shellcheck shell=bash
# Lockstep and the Java programs that run beside it, on the drivers that Lockstep ships.

JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

# Builds everything now, so that no timed run compiles.
build_programs() {
  progress "building"
  "$LOCKSTEP" --version >"$WORK/lockstep-version" ||
    fail "'$LOCKSTEP --version' failed, so there is nothing to time."
  "${JAVA}c" -d "$WORK/classes" "$BENCH"/baselines/*.java "$BENCH"/readers/*.java ||
    fail "Could not compile the Java programs in $BENCH. They need JDK 17 or later."
}

# Prints the class path of the compiled programs and the named driver.
class_path() {
  local jars=("$ROOT/.build/current/lib/$1"-*.jar) IFS=:
  ((${#jars[@]} > 0)) ||
    fail "There is no $1 jar in $ROOT/.build/current/lib. Run ./lockstep --version to build it."
  echo "$WORK/classes:${jars[*]}"
}

# sync_to URL: one timed sync of the workload, with default settings.
sync_to() {
  timed "$LOCKSTEP" sync --from "$(database_url source)" --to "$1" \
    --table movements --cursor updated_at --json
}

# duckdb_query FILE SQL: prints the result as psql does in `sql`.
duckdb_query() {
  local path
  path=$(class_path duckdb_jdbc)
  "$JAVA" -cp "$path" DuckDbQuery "$@"
}
