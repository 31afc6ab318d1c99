# shellcheck shell=bash

describe "PostgreSQL to PostgreSQL, no change" "a JVM that connects and selects 1" 2 9
needs_server

# The run after the 1% change, whose lookback holds a busy hour of rows to read and compare.
prepare() {
  DRIVER_PATH=$(class_path postgresql)
  restore_source
  load_destination
  change_source
  sync_to "$(database_url destination)"
  expect_counts "$INSERTED" "$UPDATED"
  expect_postgres_equal destination
  save_destination
}

reset() {
  restore_destination
}

run_baseline() {
  timed "$JAVA" -cp "$DRIVER_PATH" SelectOne "jdbc:postgresql://$PGHOST:$PGPORT/destination?user=$PGUSER"
}

verify_baseline() {
  expect "the selected value" 1 "$(timed_output)"
}

run_lockstep() {
  sync_to "$(database_url destination)"
}

verify_lockstep() {
  expect_counts 0 0
  expect_postgres_equal destination
}
