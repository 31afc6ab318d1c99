# shellcheck shell=bash
# Change capture, beside PostgreSQL's own logical replication. The source has a server of its own, so
# that its log holds no destination's writes and its CPU time can be measured.

# Starts that server with 1,000,000 rows for every 4,400,000 that were asked for, and a copy of them
# for a subscription.
start_logged_source() {
  local home=$SERVER_HOME port=$PGPORT
  ROWS=$((ROWS * 1000000 / DEFAULT_ROWS))
  start_server logged "-c wal_level=logical"
  SOURCE_HOME=$SERVER_HOME
  recreate_database source
  PORT_OF[source]=$PGPORT
  SERVER_HOME=$home PGPORT=$port
  create_movements source
  run_workload source movements-transactions.sql
  sql source <<<"CREATE PUBLICATION native FOR TABLE movements"
  recreate_database unchanged
  create_movements unchanged
  recreate_database destination
  # The launcher would otherwise start a subscription's worker only every five seconds.
  sql postgres <<<"ALTER SYSTEM SET wal_retrieve_retry_interval = '10ms'; SELECT pg_reload_conf()" >/dev/null
}

# Without the cursor's index, which neither a subscription nor Lockstep would create.
create_movements() {
  run_workload "$1" movements.sql
  sql "$1" <<<"ALTER TABLE movements ADD PRIMARY KEY (id)"
  vacuum_database "$1"
}

stop_logged_source() {
  if [[ -n ${SOURCE_HOME-} ]]; then
    unsubscribe
    SERVER_HOME=$SOURCE_HOME stop_server
    rm -rf "$SOURCE_HOME"
  fi
}

# capture_command URL: sets CAPTURE to a sync into that destination.
capture_command() {
  CAPTURE=("$LOCKSTEP" sync --from "$(database_url source)" --to "$1"
    --table movements --capture log --capture-name lockstep --json)
}

# load_by_capture URL: the first load, which makes the slot.
load_by_capture() {
  capture_command "$1"
  timed "${CAPTURE[@]}"
  expect_counts "$ROWS" 0
}

# Changes a fifth as many rows as the table has, while a slot keeps the log for every timed run.
build_backlog() {
  TRANSACTIONS=$(((ROWS + 499) / 500))
  sql source >/dev/null <<SQL
SELECT pg_copy_logical_replication_slot('lockstep', 'saved');
CALL transact($TRANSACTIONS, '0 seconds');
SQL
  vacuum_database source
  sql source <<<"CHECKPOINT"
  record_source
  LAST_ID=$(sql source <<<"SELECT max(id) FROM movements")
}

# Both sides read the slot `lockstep`, from where the first load left it.
rewind_slot() {
  unsubscribe
  await_idle_source
  sql source >/dev/null <<<"SELECT pg_drop_replication_slot('lockstep'); SELECT pg_copy_logical_replication_slot('saved', 'lockstep')"
}

await_idle_source() {
  local others="SELECT count(*) FROM pg_stat_activity WHERE datname = 'source' AND pid <> pg_backend_pid()"
  until [[ $(sql source <<<"$others") == 0 ]]; do sleep 0.1; done
}

# subscription_sql SLOT
subscription_sql() {
  echo "CREATE SUBSCRIPTION native CONNECTION '$(database_url source)' PUBLICATION native" \
    "WITH (create_slot = false, slot_name = '$1', copy_data = false)"
}

unsubscribe() {
  if [[ $(sql postgres <<<"SELECT count(*) FROM pg_subscription") != 0 ]]; then
    sql subscriber <<<"ALTER SUBSCRIPTION native DISABLE; ALTER SUBSCRIPTION native SET (slot_name = NONE); DROP SUBSCRIPTION native"
  fi
}

# One timed catch-up of a subscription, which applies the transactions in their order.
run_subscription() {
  timed "$PSQL" --no-psqlrc --quiet --set=ON_ERROR_STOP=1 --dbname=subscriber --command="$(subscription_sql lockstep)" \
    --command="DO 'BEGIN WHILE NOT EXISTS (SELECT FROM movements WHERE id = $LAST_ID) LOOP PERFORM pg_sleep(0.01); END LOOP; END'"
}

# The last sync wrote the backlog, and read no other row.
expect_backlog_counts() {
  expect_counts $((TRANSACTIONS * 25)) $((TRANSACTIONS * 60)) $((TRANSACTIONS * 15))
  expect "the unchanged rows that Lockstep read" 0 "$(duckdb_query "" "SELECT tables[1].unchanged FROM read_json('stdout')")"
}

# cpu_microseconds PID: of a process and its children that have ended.
cpu_microseconds() {
  awk -v ticks="$(getconf CLK_TCK)" '{ sub(/.*\) /, ""); printf "%.0f\n", ($12 + $13 + $14 + $15) * 1e6 / ticks }' "/proc/$1/stat"
}

# timed_in_source COMMAND ...: as `timed`, but MICROSECONDS is the CPU time of the source's sessions.
timed_in_source() {
  local server before
  server=$(head -n 1 "$SOURCE_HOME/data/postmaster.pid")
  sleep 0.5
  before=$(cpu_microseconds "$server")
  timed "$@"
  # A session counts once the server has seen it end. Asking the server would itself cost time.
  sleep 1
  MICROSECONDS=$(($(cpu_microseconds "$server") - before))
  ((MICROSECONDS > 0)) || fail "The source took less than one tick of the clock. Ask for more rows."
}
