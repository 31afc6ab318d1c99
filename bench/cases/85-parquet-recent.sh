# shellcheck shell=bash

describe "Parquet file into a Parquet folder, recent rows only" "DuckDB rewriting the table" 0.6
reports_writes 25%

prepare() {
  start_from_inbox "parquet:$WORK/tables" movements-recent-change.sql
  save_tables
}

reset() {
  restore_tables
}

run_baseline() {
  duckdb_baseline rewrite-with-changes.sql
}

verify_baseline() {
  expect_parquet_equal tables/rewritten.parquet
}

run_lockstep() {
  sync_inbox
}

verify_lockstep() {
  expect_counts "$INSERTED" "$UPDATED"
  expect_parquet_equal 'tables/movements/**/*.parquet'
}
