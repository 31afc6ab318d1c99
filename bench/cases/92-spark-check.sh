# shellcheck shell=bash

describe "Spark: check of all rows, PostgreSQL against Iceberg" "the embedded engine" none
needs_server
on_request

prepare() {
  prepare_spark
  on_embedded sync
  expect_synced "$ROWS" 0
}

reset() {
  :
}

run_baseline() {
  on_embedded check
}

verify_baseline() {
  expect "Lockstep's verdict|source|destination" "PASS|$ROWS|$ROWS" "$(duckdb_query "" "
    SELECT verdict, source_rows, destination_rows
    FROM (SELECT unnest(tables, max_depth := 2) FROM read_json('stdout'))")"
}

run_lockstep() {
  on_spark check
}

verify_lockstep() {
  verify_baseline
}
