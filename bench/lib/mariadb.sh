# shellcheck shell=bash
# A MariaDB server with default settings, on loopback, with its files under WORK. It lives for one case.

# Sets MARIADB to the client's command and MARIADB_URL to the database `source`.
start_mariadb() {
  local bin home=$WORK/mariadb as_owner=() attempt port
  bin=$("$ROOT/testing/servers/mariadb") || fail "MariaDB could not be found or installed."
  [[ -x $bin/mariadbd && -x $bin/../bin/mariadb ]] ||
    fail "This case needs MariaDB's server and its client, and $bin has not both."
  mkdir "$home"
  if ((EUID == 0)); then
    chown nobody "$home"
    as_owner=(setpriv --reuid="$(id -u nobody)" --regid="$(id -g nobody)" --clear-groups)
  fi
  "${as_owner[@]}" "$bin/../bin/mariadb-install-db" --no-defaults --basedir="${bin%/*}" --datadir="$home/data" \
    --auth-root-authentication-method=normal --skip-test-db >"$home.log" 2>&1 ||
    fail "mariadb-install-db failed: $(tail "$home.log")"

  trap stop_mariadb EXIT
  for ((attempt = 0; attempt < 10; attempt++)); do
    port=$((20000 + RANDOM % 10000))
    "${as_owner[@]}" "$bin/mariadbd" --no-defaults --datadir="$home/data" --socket=socket \
      --bind-address=127.0.0.1 --port="$port" >"$home.log" 2>&1 &
    MARIADB_PID=$!
    # Its own log says that the port is its own.
    while kill -0 "$MARIADB_PID" 2>/dev/null && ! grep -q 'ready for connections' "$home.log"; do
      sleep 0.2
    done
    if kill -0 "$MARIADB_PID" 2>/dev/null; then
      MARIADB=("$bin/../bin/mariadb" --no-defaults --host=127.0.0.1 --port="$port" --user=root
        --default-character-set=utf8mb4 --batch --skip-column-names)
      # shellcheck disable=SC2034 # Read by the case.
      MARIADB_URL=mariadb://root@127.0.0.1:$port/source
      "${MARIADB[@]}" --execute="SELECT version()" >"$WORK/mariadb-version"
      progress "MariaDB is listening on 127.0.0.1:$port"
      return
    fi
  done
  fail "MariaDB did not start: $(tail "$home.log")"
}

stop_mariadb() {
  if [[ -n ${MARIADB_PID-} ]] && kill -KILL "$MARIADB_PID" 2>/dev/null; then
    wait "$MARIADB_PID" 2>/dev/null || true
  fi
  rm -rf -- "$WORK/mariadb"
}

# Copies PostgreSQL's `source` through the two clients, whose text formats agree.
copy_source_to_mariadb() {
  "${MARIADB[@]}" <<'SQL'
CREATE DATABASE source CHARACTER SET utf8mb4;
CREATE TABLE source.movements (
  id bigint PRIMARY KEY, account_id int, product_code varchar(20), warehouse varchar(20), status varchar(20),
  quantity int, unit_cost decimal(12,4), amount decimal(18,2), note varchar(200), is_posted boolean,
  created_at datetime, updated_at datetime);
SQL
  sql source <<'SQL' | "${MARIADB[@]}" --local-infile source --execute="LOAD DATA LOCAL INFILE '/dev/stdin' INTO TABLE movements"
COPY (SELECT id, account_id, product_code, warehouse, status, quantity, unit_cost, amount, note, is_posted::int,
             created_at, updated_at FROM movements ORDER BY id) TO STDOUT
SQL
  "${MARIADB[@]}" source --execute="CREATE INDEX by_time ON movements (updated_at); ANALYZE TABLE movements" >/dev/null
}
