# shellcheck shell=bash

describe "Spark: PostgreSQL to Iceberg, first load" "the embedded engine" none
needs_server
on_request

prepare() {
  prepare_spark
}

reset() {
  empty_tables
}

run_baseline() {
  on_embedded sync
}

verify_baseline() {
  expect_synced "$ROWS" 0
}

run_lockstep() {
  on_spark sync
}

verify_lockstep() {
  expect_synced "$ROWS" 0
}
