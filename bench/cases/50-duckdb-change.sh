# shellcheck shell=bash

describe "Parquet file into DuckDB, 1% change" "DuckDB's own MERGE INTO" 1

DUCKDB_FILE=$WORK/tables/destination.duckdb

prepare() {
  start_from_inbox "duckdb:$DUCKDB_FILE" movements-change.sql
  save_tables
}

reset() {
  restore_tables
}

run_baseline() {
  duckdb_baseline merge.sql "$DUCKDB_FILE"
}

verify_baseline() {
  expect_checksum "$DUCKDB_FILE"
  expect_duckdb_key "$DUCKDB_FILE"
}

run_lockstep() {
  sync_inbox
}

verify_lockstep() {
  expect_counts "$INSERTED" "$UPDATED"
  expect_checksum "$DUCKDB_FILE"
  expect_duckdb_key "$DUCKDB_FILE"
}
