# shellcheck shell=bash

describe "Change capture into PostgreSQL, catching up" "PostgreSQL's own subscription" 2
needs_server

prepare() {
  trap stop_logged_source EXIT
  start_logged_source
  load_by_capture "$(database_url destination)"
  save_destination
  build_backlog
}

reset() {
  rewind_slot
  recreate_database subscriber unchanged
  restore_destination
}

run_baseline() {
  run_subscription
}

verify_baseline() {
  expect_postgres_equal subscriber
}

run_lockstep() {
  timed "${CAPTURE[@]}"
}

verify_lockstep() {
  expect_backlog_counts
  expect_postgres_equal destination
}
