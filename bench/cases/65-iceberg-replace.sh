# shellcheck shell=bash

describe "Parquet file into Iceberg, the whole new state" "DuckDB rewriting the table, with zstd" 2
reports_writes

prepare() {
  find_python iceberg
  start_from_inbox "iceberg:$WORK/tables" movements-change.sql replace
  save_tables
}

reset() {
  restore_tables
}

run_baseline() {
  duckdb_baseline rewrite-from-whole.sql
}

verify_baseline() {
  expect_parquet_equal tables/rewritten.parquet
}

run_lockstep() {
  sync_inbox
}

verify_lockstep() {
  expect_counts "$INSERTED" "$UPDATED"
  expect_iceberg_equal "$WORK/tables"
}
