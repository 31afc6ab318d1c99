# shellcheck shell=bash

describe "200 small tables, 1% change" "pg_dump --clean piped into psql" none
needs_server

prepare() {
  create_many_tables
  recreate_database destination
  sync_many
  save_destination
  for_each_table "UPDATE t%1\$s SET status = 'refunded' WHERE id <= $((ROWS_EACH / 100))" | sql source
}

reset() {
  restore_destination
}

run_baseline() {
  dump_many --clean
}

verify_baseline() {
  expect_many_equal
}

run_lockstep() {
  sync_many
}

verify_lockstep() {
  expect_many_counts 0 $((ROWS_EACH / 100))
  expect_many_equal
}
