# shellcheck shell=bash
# Spark on this machine's cores, made of Maven's jars, beside the embedded engine. Both keep the
# workload's PostgreSQL table in Iceberg, under WORK/tables.

SPARK_JAR=$ROOT/spark/target/lockstep-spark.jar

build_spark_jar() {
  if [[ ! -e $SPARK_JAR || -n $(find "$ROOT"/{,*/}pom.xml "$ROOT"/*/src/main -newer "$SPARK_JAR" -print -quit) ]]; then
    progress "building lockstep-spark.jar"
    (cd "$ROOT" && mvn -B -q -Dquick -DskipTests -pl spark -am package) >"$WORK/maven.log" 2>&1 ||
      fail "The Spark jar could not be built: $(<"$WORK/maven.log")"
  fi
}

prepare_spark() {
  build_spark_jar
  find_python iceberg
  restore_source
  empty_tables
}

# on_spark COMMAND: one timed run, with Spark's defaults but for its memory and its address.
on_spark() {
  local opens=(--add-opens=java.base/{java.nio,java.lang.invoke,sun.nio.ch,sun.util.calendar}=ALL-UNNAMED)
  SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 timed "$JAVA" -Xmx4g "${opens[@]}" \
    -cp "$(<"$ROOT/spark/target/spark-jars.txt")" org.apache.spark.deploy.SparkSubmit \
    --master 'local[*]' --conf spark.driver.bindAddress=127.0.0.1 --conf spark.ui.enabled=false \
    --conf "spark.local.dir=$WORK" "$SPARK_JAR" "$1" \
    --from "$(database_url source)" --to "iceberg:$WORK/tables" --table movements --cursor updated_at --json
}

# on_embedded COMMAND: the same without Spark.
on_embedded() {
  timed "$LOCKSTEP" "$1" \
    --from "$(database_url source)" --to "iceberg:$WORK/tables" --table movements --cursor updated_at --json
}

# expect_synced INSERTED UPDATED: and that PyIceberg reads the source's rows.
expect_synced() {
  expect_counts "$1" "$2"
  "$PYTHON" "$BENCH/readers/iceberg_export.py" "$WORK/tables" "$WORK/export.parquet"
  expect "the destination's count|checksum" "$SOURCE_CHECKSUM" \
    "$(duckdb_query "" "SELECT count(*), sum(('0x' || $ROW_HASH)::bigint) FROM 'export.parquet'")"
}
