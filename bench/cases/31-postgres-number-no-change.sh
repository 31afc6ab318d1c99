# shellcheck shell=bash

describe "the same, no change, by a numeric cursor" "the same" none 5
needs_server
# shellcheck disable=SC2034 # Read by sync_to.
CASE_CURSOR=id

# Each run counts all rows below the cursor, to prove that none has appeared there.
prepare() {
  DRIVER_PATH=$(class_path postgresql)
  restore_source
  load_destination
  vacuum_database source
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
