package dev.lockstep.sql.postgres.capture;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.connector.Waits;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The source's open transactions that hold up the start of change capture. */
record OpenWriters(JdbcEngine engine) {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(50);

  /**
   * Waits until the transactions that are writing a table now have ended. What they wrote before it
   * was published is never sent, so the complete read has to see it.
   */
  void await(TableFacts table, ChangeLog.Listener listener) {
    String writing =
        "locktype = 'relation' AND granted AND mode = 'RowExclusiveLock' AND relation IN (%s) AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            .formatted(Sql.list(table.members(), member -> Long.toString(member.oid())));
    List<String> open =
        engine.texts("SELECT DISTINCT virtualtransaction FROM pg_locks WHERE " + writing);
    if (open.isEmpty()) {
      return;
    }
    // A transaction that is prepared meanwhile loses its process, and may get another virtual id.
    String remaining =
        "SELECT pid FROM pg_locks WHERE %s AND (pid IS NULL OR virtualtransaction IN (%s))"
            .formatted(writing, Sql.list(open, engine.dialect()::literal));
    long start = FailurePoints.nanoTime();
    for (List<Row> left = engine.query(remaining);
        !left.isEmpty();
        left = engine.query(remaining)) {
      if (FailurePoints.nanoTime() - start > PATIENCE.toNanos()) {
        throw Errors.locked(
            "Capture cannot start while %s has uncommitted changes to the table, and it has had them for over %d seconds. Run again when it has ended.",
            describe(left.get(0).textOrNull(0)), PATIENCE.toSeconds());
      }
      listener.progress(0);
      Waits.pause(POLL);
    }
  }

  /** Explains that a slot could not be created in time. */
  LockstepException blockSlot(LockstepException timeout) {
    List<Row> oldest =
        engine.query(
            "SELECT pid FROM pg_locks WHERE locktype = 'transactionid' AND granted ORDER BY age(transactionid) DESC LIMIT 1");
    return oldest.isEmpty()
        ? timeout
        : Errors.locked(
            "The replication slot cannot be created while %s has uncommitted changes. Run again when it has ended.",
            describe(oldest.get(0).textOrNull(0)));
  }

  private String describe(@Nullable String pid) {
    if (pid == null) {
      return "a prepared transaction (see pg_prepared_xacts)";
    }
    List<String> who =
        engine.texts(
            "SELECT concat_ws(', ', usename, nullif(application_name, '')) FROM pg_stat_activity WHERE pid = "
                + pid);
    return "the session with process id " + pid + (who.isEmpty() ? "" : " (" + who.get(0) + ")");
  }
}
