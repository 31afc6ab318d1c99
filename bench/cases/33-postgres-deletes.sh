# shellcheck shell=bash

describe "deletes: true, after 59 scattered deletes" "binary COPY of the table, discarded" none
needs_server

prepare() {
  restore_source
  load_destination
  delete_from_source
  record_source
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
  sync_to "$(database_url destination)" --deletes
}

verify_lockstep() {
  expect_counts 0 0 "$ORPHANS"
  expect_postgres_equal destination
}
