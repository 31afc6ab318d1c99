# shellcheck shell=bash

describe "Spark: PostgreSQL to Iceberg, 1% change" "the embedded engine" none
needs_server
on_request

prepare() {
  prepare_spark
  on_embedded sync
  save_tables
  change_source
}

reset() {
  restore_tables
}

run_baseline() {
  on_embedded sync
}

verify_baseline() {
  expect_synced "$INSERTED" "$UPDATED"
}

run_lockstep() {
  on_spark sync
}

verify_lockstep() {
  expect_synced "$INSERTED" "$UPDATED"
}
