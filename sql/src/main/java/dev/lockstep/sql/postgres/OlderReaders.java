package dev.lockstep.sql.postgres;

import dev.lockstep.engine.Row;
import dev.lockstep.sql.Savepoint;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * The sessions that keep a first load's hidden table from being published by a rename.
 *
 * <p>PostgreSQL shows every transaction the newest tables, but only the rows of its own snapshot.
 * One whose snapshot is older than the last chunk would so find the table with some of its rows. No
 * later snapshot can be that old, so it is enough to see once that there is none. And a session
 * that has locked the hidden table, as a dump does, would hold the rename up.
 *
 * @param isWhole whether every snapshot sees all the table's rows or none
 */
record OlderReaders(PostgresEngine engine, String hidden, boolean isWhole) {
  /** A guess at the speed of a copy. It is not worth waiting longer than one would take. */
  private static final long COPIED_BYTES_PER_SECOND = 100_000_000;

  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Every transaction of the load has a lower id than this. */
  private static final String NEXT_ID = "txid_snapshot_xmax(txid_current_snapshot()) % 4294967296";

  /** Stands for any session's lock on the hidden table, whenever it was taken. */
  private static final String LOCK = "lock";

  private static final String LOCKS =
      """
      SELECT '%s' FROM pg_locks
      WHERE relation = %s AND pid IS DISTINCT FROM pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""";

  /**
   * Names the transactions whose snapshot may be older than a transaction id. A standby reports its
   * oldest snapshot to a session without a database, or to its slot. Autovacuum has no user.
   * Lockstep's own sessions, such as those of the run's other tables, are protected by {@link
   * ReadLocks#refuseRewrittenTables}.
   */
  private static final String SNAPSHOTS =
      """
      SELECT name FROM (
        SELECT concat_ws(' ', pid, virtualxid), backend_xmin
        FROM pg_stat_activity
          LEFT JOIN (SELECT pid, virtualxid FROM pg_locks WHERE virtualxid = virtualtransaction) AS own USING (pid)
        WHERE (datname = current_database() OR datid IS NULL) AND usesysid IS NOT NULL
          AND pid <> pg_backend_pid() AND application_name <> '%s'
          AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
        UNION ALL
        SELECT 'slot ' || slot_name, xmin FROM pg_replication_slots WHERE active AND slot_type = 'physical'
      ) AS held (name, oldest)
      WHERE age(oldest) > age(CAST('%s' AS xid))""";

  /**
   * Waits a little for them, in the transaction that publishes the table. Returns false if one is
   * left, or if the role may not see them.
   */
  boolean awaitEnd() {
    return Savepoint.ifPermitted(engine, this::poll).orElse(false);
  }

  /**
   * While any writer stays open, new snapshots look old too. So only the transactions of the first
   * look are waited for, or a busy server would never be free of them.
   */
  private boolean poll() {
    long started = System.nanoTime();
    String table = "CAST(" + engine.dialect().literal(hidden) + " AS regclass)";
    Row start = engine.query("SELECT " + NEXT_ID + ", pg_relation_size(" + table + ")").get(0);
    Duration copy = Duration.ofMillis(start.number(1) * 1000 / COPIED_BYTES_PER_SECOND);
    long patience = Math.min(LONGEST_WAIT.toNanos(), SHORTEST_WAIT.plus(copy).toNanos());
    String query = LOCKS.formatted(LOCK, table);
    if (!isWhole) {
      query +=
          " UNION ALL " + SNAPSHOTS.formatted(PostgresConnections.APPLICATION_NAME, start.text(0));
    }
    Set<String> left = new HashSet<>(engine.texts(query));
    while (!left.isEmpty() && System.nanoTime() - started < patience) {
      // A transaction would otherwise keep its first view of the sessions.
      engine.executeWithNext("SELECT pg_sleep(0.02), pg_stat_clear_snapshot()");
      Set<String> now = new HashSet<>(engine.texts(query));
      left.add(LOCK);
      left.retainAll(now);
    }
    return left.isEmpty();
  }
}
