# shellcheck shell=bash

describe "the same, after 59 scattered deletes" "binary COPY of the table, discarded" none
needs_server
# shellcheck disable=SC2034 # Read by sync_to.
CASE_CURSOR=id

# The worst case of a numeric cursor: every range has changed, so all keys are compared.
prepare() {
  restore_source
  load_destination
  delete_from_source
  save_destination
}

reset() {
  restore_destination
}

run_baseline() {
  timed "$PSQL" --no-psqlrc --dbname=source --command="\\copy movements TO '/dev/null' (FORMAT binary)"
}

verify_baseline() {
  expect "psql's report" "COPY $((ROWS - ORPHANS))" "$(timed_output)"
}

run_lockstep() {
  sync_to "$(database_url destination)"
}

# A cursor brings no deletes, so the run must find that no row is late, and write nothing.
verify_lockstep() {
  expect_counts 0 0
}
