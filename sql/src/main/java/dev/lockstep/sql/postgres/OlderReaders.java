package dev.lockstep.sql.postgres;

import dev.lockstep.engine.Row;
import dev.lockstep.sql.Savepoint;
import java.time.Duration;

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

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  private static final String HOLDS_LOCK =
      """
      EXISTS (
        SELECT FROM pg_locks
        WHERE relation = %s AND pid IS DISTINCT FROM pg_backend_pid()
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))""";

  /**
   * A standby reports its oldest snapshot to a session without a database, or to its slot.
   * Autovacuum has no user. Lockstep's own sessions, such as those of the run's other tables, are
   * protected by {@link ReadLocks#refuseRewrittenTables}.
   */
  private static final String HAS_OLDER_SNAPSHOT =
      """
      EXISTS (
        SELECT FROM (
          SELECT backend_xmin FROM pg_stat_activity
          WHERE (datname = current_database() OR datid IS NULL) AND usesysid IS NOT NULL
            AND pid <> pg_backend_pid() AND application_name <> '%s'
          UNION ALL
          SELECT xmin FROM pg_replication_slots WHERE active AND slot_type = 'physical') AS held (oldest)
        WHERE age(oldest) > age((txid_snapshot_xmax(txid_current_snapshot()) %% 4294967296)::text::xid))"""
          .formatted(PostgresConnections.APPLICATION_NAME);

  /**
   * Waits a little for them, in the transaction that publishes the table. Returns false if one is
   * left, or if the role may not see them.
   */
  boolean awaitEnd() {
    return Savepoint.ifPermitted(engine, this::poll).orElse(false);
  }

  private boolean poll() {
    String table = "CAST(" + engine.dialect().literal(hidden) + " AS regclass)";
    String query =
        "SELECT %s OR %s, pg_relation_size(%s)"
            .formatted(HOLDS_LOCK.formatted(table), isWhole ? "false" : HAS_OLDER_SNAPSHOT, table);
    long started = System.nanoTime();
    Row found = engine.query(query).get(0);
    long patience =
        Math.min(LONGEST_WAIT.toMillis(), found.number(1) * 1000 / COPIED_BYTES_PER_SECOND);
    while (found.flag(0) && Duration.ofNanos(System.nanoTime() - started).toMillis() < patience) {
      // A transaction would otherwise keep its first view of the sessions.
      engine.executeWithNext("SELECT pg_sleep(0.02), pg_stat_clear_snapshot()");
      found = engine.query(query).get(0);
    }
    return !found.flag(0);
  }
}
