package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import java.util.function.Supplier;

/**
 * Keeps a read from seeing a table as empty.
 *
 * <p>COPY and CREATE TABLE AS take their snapshot before their locks. If they have to wait for a
 * TRUNCATE or for an ALTER TABLE that rewrites the rows, that snapshot then shows the table as
 * empty. Running EXPLAIN first takes the locks, on the tables behind views and on partitions too.
 */
record ReadLocks(PostgresEngine engine) {
  /** Locks the tables that a query reads, and returns an action that releases the locks. */
  Runnable lock(String query) {
    if (engine.isInTransaction()) {
      return () -> {};
    }
    Runnable release = engine.reads()::end;
    releasingOnFailure(
        release, () -> engine.reads().textInTransaction("EXPLAIN (COSTS off) " + query));
    return release;
  }

  /** Does some work under the {@link #lock} of a query. */
  <T> T locking(String query, Supplier<T> work) {
    return releasing(lock(query), work);
  }

  static <T> T releasing(Runnable release, Supplier<T> work) {
    T result = releasingOnFailure(release, work);
    release.run();
    return result;
  }

  /** Releases locks if some work fails, and throws that failure even if the release fails too. */
  static <T> T releasingOnFailure(Runnable release, Supplier<T> work) {
    try {
      return work.get();
    } catch (LockstepException failure) {
      try {
        release.run();
      } catch (LockstepException e) {
        failure.addSuppressed(e);
      }
      throw failure;
    }
  }

  /**
   * Fails if a source table was truncated or rewritten after this transaction took its snapshot but
   * before it got its lock, because the table then looks empty. Such a table's current file differs
   * from the one that {@code pg_class} shows in the snapshot. It also fails if the table's name
   * does: a table that was renamed into place may have been only partly filled at the snapshot.
   */
  void refuseRewrittenTables() {
    if (engine.exists(
        "pg_locks LEFT JOIN pg_class ON pg_class.oid = relation",
        """
        pid = pg_backend_pid() AND (
          relfilenode IS DISTINCT FROM 0 AND pg_relation_filenode(relation) <> coalesce(relfilenode, 0)
          OR relkind IN ('r', 'p') AND relation::regclass::text
            NOT IN (quote_ident(relname), relnamespace::regnamespace || '.' || quote_ident(relname)))""")) {
      throw Errors.retryable(
          "The source table was renamed, truncated or rewritten as the read began.");
    }
  }
}
