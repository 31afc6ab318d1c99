# shellcheck shell=bash

describe "check of all rows, PostgreSQL on both sides, 59 orphans" "psql binary COPY of both tables, discarded" 1
needs_server

ORPHANS=59

# The orphans are scattered, so that each spoils a checksum of its own. A check changes no row, so
# every run starts from the same state.
prepare() {
  restore_source
  load_destination
  expect_postgres_equal destination
  sql source <<<"DELETE FROM movements WHERE id IN (SELECT n * ($ROWS / 60) FROM generate_series(1, $ORPHANS) AS n)"
  vacuum_database source
  vacuum_database destination
}

reset() {
  :
}

run_baseline() {
  local discard="\\copy movements TO '/dev/null' (FORMAT binary)"
  timed "$PSQL" --no-psqlrc --dbname=source --command="$discard" \
    --command="\\connect destination" --command="$discard"
}

verify_baseline() {
  expect "psql's reports" "COPY $((ROWS - ORPHANS)) COPY $ROWS" "$(timed_output | grep ^COPY | xargs)"
}

run_lockstep() {
  EXPECTED_EXIT=3 timed "$LOCKSTEP" check --from "$(database_url source)" --to "$(database_url destination)" \
    --table movements --cursor updated_at --json
}

verify_lockstep() {
  expect "Lockstep's verdict|source|destination|orphans|other differences" \
    "FAIL|$((ROWS - ORPHANS))|$ROWS|$ORPHANS|0" "$(duckdb_query "" "
      SELECT verdict, source_rows, destination_rows, orphans, missing + stale + duplicates + pending
      FROM (SELECT unnest(tables, max_depth := 2) FROM read_json('stdout'))")"
}
