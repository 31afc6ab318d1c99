# shellcheck shell=bash

describe "check of all rows, PostgreSQL on both sides, 59 orphans" "psql binary COPY of both tables, discarded" 1
needs_server

# A check changes no row, so every run starts from the same state.
prepare() {
  restore_source
  load_destination
  expect_postgres_equal destination
  delete_from_source
}

reset() {
  :
}

run_baseline() {
  local discard="\\copy movements TO '/dev/null' (FORMAT binary)"
  timed "$PSQL" --no-psqlrc --dbname=source --command="$discard" \
    --command="\\connect destination" --command="$discard"
}

verify_baseline() {
  expect "psql's reports" "COPY $((ROWS - ORPHANS)) COPY $ROWS" "$(timed_output | grep ^COPY | xargs)"
}

run_lockstep() {
  check_destination
}

verify_lockstep() {
  expect_orphans "$ROWS"
}
