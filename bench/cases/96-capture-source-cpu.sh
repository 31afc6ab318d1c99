# shellcheck shell=bash

describe "Change capture, the source's CPU time for catching up" "pg_recvlogical to a file" 2
needs_server

prepare() {
  trap stop_logged_source EXIT
  RECEIVER=$(type -P "$(dirname -- "$PSQL")/pg_recvlogical") || fail "pg_recvlogical is not beside $PSQL."
  start_logged_source
  load_by_capture "$(database_url destination)"
  save_destination
  build_backlog
  LOG_END=$(sql source <<<"SELECT pg_current_wal_flush_lsn()")
}

reset() {
  rewind_slot
  restore_destination
}

run_baseline() {
  timed_in_source "$RECEIVER" --dbname="$(database_url source)" --slot=lockstep --start --no-loop --endpos="$LOG_END" \
    --option=proto_version=1 --option=publication_names=native --fsync-interval=0 --file=-
}

verify_baseline() {
  expect "the received updates" $((TRANSACTIONS * 60)) "$(timed_output | LC_ALL=C grep -ao refunded | wc -l)"
}

run_lockstep() {
  timed_in_source "${CAPTURE[@]}"
}

verify_lockstep() {
  expect_backlog_counts
  expect_postgres_equal destination
}
