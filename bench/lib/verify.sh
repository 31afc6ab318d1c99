# shellcheck shell=bash
# Compares a run's result with the source, through readers that share no code with Lockstep.

# expect WHAT EXPECTED ACTUAL
expect() {
  [[ -n $2 && $2 == "$3" ]] || fail "Wrong result: $1 should be '$2' but is '$3'."
}

# Sets SOURCE_CHECKSUM to the row count and the sum of 60 bits of each row's MD5, which no order
# of rows changes. Both engines print the workload's types alike, so they share ROW_HASH.
record_source() {
  local columns
  columns=$(
    sql source <<'SQL'
SELECT string_agg(format('coalesce(%I::text, ''<null>'')', attname), ', ' ORDER BY attnum)
FROM pg_attribute WHERE attrelid = 'movements'::regclass AND attnum > 0
SQL
  )
  ROW_HASH="substr(md5(concat_ws('|', $columns)), 1, 15)"
  SOURCE_CHECKSUM=$(postgres_checksum source)
}

postgres_checksum() {
  sql "$1" <<<"SELECT count(*), sum(('x' || $ROW_HASH)::bit(60)::bigint) FROM movements"
}

KEY_QUERY="
  SELECT column_name
  FROM information_schema.table_constraints
  JOIN information_schema.key_column_usage USING (constraint_name, table_schema, table_name)
  WHERE table_name = 'movements' AND constraint_type = 'PRIMARY KEY'"

# expect_postgres_equal DATABASE
expect_postgres_equal() {
  expect "the destination's count|checksum" "$SOURCE_CHECKSUM" "$(postgres_checksum "$1")"
  expect "the destination's primary key" id "$(sql "$1" <<<"$KEY_QUERY")"
}

# expect_duckdb_equal FILE
expect_duckdb_equal() {
  expect "the destination's count|checksum" "$SOURCE_CHECKSUM" \
    "$(duckdb_query "$1" "SELECT count(*), sum(('0x' || $ROW_HASH)::bigint) FROM movements")"
  expect "the destination's primary key" id "$(duckdb_query "$1" "$KEY_QUERY")"
}

# expect_counts INSERTED UPDATED: what the last sync reported. PostgreSQL parses the JSON.
expect_counts() {
  local reported
  reported=$(
    sql postgres --set=document="$(timed_output)" <<'SQL'
SELECT status, inserted, updated, deleted, skipped, rejected
FROM json_to_recordset(:'document'::json -> 'tables')
  AS result(status text, inserted bigint, updated bigint, deleted bigint, skipped bigint, rejected bigint)
SQL
  )
  expect "Lockstep's status|inserted|updated|deleted|skipped|rejected" "ok|$1|$2|0|0|0" "$reported"
}
