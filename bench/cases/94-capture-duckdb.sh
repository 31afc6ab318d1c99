# shellcheck shell=bash

describe "Change capture into DuckDB, catching up" "PostgreSQL's own subscription" 2
needs_server

prepare() {
  trap stop_logged_source EXIT
  start_logged_source
  empty_tables
  load_by_capture "duckdb:$WORK/tables/destination.duckdb"
  save_tables
  build_backlog
}

reset() {
  rewind_slot
  recreate_database subscriber unchanged
  restore_tables
}

run_baseline() {
  run_subscription
}

verify_baseline() {
  expect_postgres_equal subscriber
}

run_lockstep() {
  timed "${CAPTURE[@]}"
}

verify_lockstep() {
  expect_backlog_counts
  expect_duckdb_equal "$WORK/tables/destination.duckdb"
}
