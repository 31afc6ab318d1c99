package dev.lockstep.sql.postgres.capture;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Waits;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Errors;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** The replication slot, which makes the server keep its log until a reader has confirmed it. */
record ReplicationSlot(JdbcEngine engine, String name) {
  /**
   * An existing slot.
   *
   * @param confirmed the server sends no commit before this LSN, even if it is asked for one
   * @param isLost whether the server has removed log that the slot needs
   * @param isActive whether some session is reading it
   */
  record State(long confirmed, long retainedBytes, boolean isLost, boolean isActive) {}

  /** Empty if there is no such slot. Throws if it belongs to something else. */
  Optional<State> state() {
    String query =
        """
        SELECT confirmed_flush_lsn - '0/0', CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_lsn() - restart_lsn END,
          restart_lsn IS NULL OR wal_status = 'lost' OR pg_is_in_recovery(), active,
          (plugin = 'pgoutput' AND database = current_database()) IS TRUE
        FROM pg_replication_slots WHERE slot_name = %s""";
    Optional<Row> found = engine.query(query.formatted(literal())).stream().findFirst();
    if (found.isPresent() && !found.get().flag(4)) {
      throw Errors.refused(
          "The replication slot \"%s\" belongs to another database or another program. Set another capture_name.",
          name);
    }
    return found.map(row -> new State(row.number(0), row.number(1), row.flag(2), row.flag(3)));
  }

  /** Returns the slot if it can be read. */
  Optional<State> usable() {
    return state().filter(state -> !state.isLost);
  }

  /** The LSN up to which the log is on disk, and so can be read. */
  long flushed() {
    return engine.count("SELECT pg_current_wal_flush_lsn() - '0/0'");
  }

  /** Waits until the log is flushed up to an LSN or the time is up, and returns how far it is. */
  long awaitFlushed(long lsn, Duration limit) {
    return poll(this::flushed, lsn, limit);
  }

  /** A stream that closes right after it has confirmed an LSN can take the confirmation with it. */
  void awaitConfirmed(long lsn) {
    poll(() -> state().map(State::confirmed).orElse(lsn), lsn, Duration.ofSeconds(1));
  }

  private static long poll(LongSupplier current, long wanted, Duration limit) {
    long start = System.nanoTime();
    long reached = current.getAsLong();
    for (int pause = 1; reached < wanted && System.nanoTime() - start < limit.toNanos(); pause++) {
      LockSupport.parkNanos(Duration.ofMillis(pause).toNanos());
      reached = current.getAsLong();
    }
    return reached;
  }

  String createSql() {
    return "SELECT pg_create_logical_replication_slot(" + literal() + ", 'pgoutput')";
  }

  String dropSql() {
    return "SELECT pg_drop_replication_slot(" + literal() + ")";
  }

  /** Drops the slot once it is free, and returns whether there was one. */
  boolean drop() {
    if (state().isEmpty()) {
      return false;
    } else if (!Waits.forLock(() -> state().filter(State::isActive).isEmpty())) {
      throw busy(name);
    }
    engine.execute(dropSql());
    return true;
  }

  /**
   * Confirms the log before an LSN without reading it, unless another run is reading the slot. The
   * server frees the log only at the call after the one that confirms it.
   */
  void advance(long lsn) {
    if (Waits.forLock(() -> state().filter(State::isActive).isEmpty())) {
      String call =
          "SELECT pg_replication_slot_advance(%s, '%s')"
              .formatted(literal(), WalPosition.text(lsn));
      engine.execute(call);
      engine.execute(call);
    }
  }

  static LockstepException busy(String name) {
    return Errors.locked(
        "Another sync is reading the replication slot \"%s\". Run again when it has finished.",
        name);
  }

  private String literal() {
    return engine.dialect().literal(name);
  }
}
