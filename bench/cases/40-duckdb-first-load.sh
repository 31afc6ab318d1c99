# shellcheck shell=bash

describe "PostgreSQL to DuckDB, first load" "psql binary COPY, discarded" 2.5
needs_server

DUCKDB_FILE=$WORK/duckdb/destination.duckdb

prepare() {
  restore_source
}

reset() {
  rm -rf "$WORK/duckdb"
  mkdir "$WORK/duckdb"
}

run_baseline() {
  timed "$PSQL" --no-psqlrc --dbname=source --command="\\copy movements TO '/dev/null' (FORMAT binary)"
}

# The rows are discarded, so their count is all there is to verify.
verify_baseline() {
  expect "psql's report" "COPY $ROWS" "$(timed_output)"
}

run_lockstep() {
  sync_to "duckdb:$DUCKDB_FILE"
}

verify_lockstep() {
  expect_counts "$ROWS" 0
  expect_duckdb_equal "$DUCKDB_FILE"
}
