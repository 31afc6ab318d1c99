# shellcheck shell=bash

describe "Change capture into Iceberg, catching up" "PostgreSQL's own subscription" 2
needs_server

prepare() {
  trap stop_logged_source EXIT
  find_python iceberg
  start_logged_source
  empty_tables
  load_by_capture "iceberg:$WORK/tables/lake"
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
  "$PYTHON" "$BENCH/readers/iceberg_export.py" "$WORK/tables/lake" "$WORK/export.parquet"
  expect_duckdb_rows "" "'export.parquet'"
}
