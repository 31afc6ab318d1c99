# shellcheck shell=bash

describe "diff of all rows, PostgreSQL on both sides, 59 orphans" "Lockstep's check of the same tables" 1.2
needs_server

# Neither command changes a row, so every run starts from the same state.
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
  check_destination
}

verify_baseline() {
  expect_orphans "$ROWS"
}

run_lockstep() {
  EXPECTED_EXIT=3 timed "$LOCKSTEP" diff --from "$(database_url source)" --to "$(database_url destination)" \
    --table movements --json
}

verify_lockstep() {
  expect "Lockstep's verdict|source|destination|only in destination|other differences" \
    "DIFFERENT|$((ROWS - ORPHANS))|$ROWS|$ORPHANS|0" "$(duckdb_query "" "
      SELECT verdict, source_rows, destination_rows, only_in_destination, only_in_source + different
      FROM (SELECT unnest(tables, max_depth := 2) FROM read_json('stdout'))")"
}
