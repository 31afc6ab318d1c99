# shellcheck shell=bash

describe "Change capture into PostgreSQL, no change" "Lockstep with an indexed cursor" 1.5 9
needs_server

prepare() {
  trap stop_logged_source EXIT
  start_logged_source
  sql source <<<"CREATE INDEX ON movements (updated_at)"
  record_source
  recreate_database by_cursor
  sync_to "$(database_url by_cursor)"
  vacuum_database by_cursor
  load_by_capture "$(database_url destination)"
  vacuum_database destination
}

reset() {
  await_idle_source
}

run_baseline() {
  sync_to "$(database_url by_cursor)"
}

verify_baseline() {
  expect_counts 0 0
  expect_postgres_equal by_cursor
}

run_lockstep() {
  timed "${CAPTURE[@]}"
}

verify_lockstep() {
  expect_counts 0 0
  expect_postgres_equal destination
}
