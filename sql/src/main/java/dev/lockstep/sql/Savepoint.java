package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A savepoint in the open transaction, for trying statements that a constraint may reject.
 *
 * <p>It is never released. In PostgreSQL, rows written under a savepoint have a later transaction
 * id than the outer transaction. If the state row were written after a release, they would look
 * like another program's later writes.
 */
public record Savepoint(JdbcEngine engine, String name) {
  static Savepoint set(JdbcEngine engine, String name) {
    engine.execute("SAVEPOINT " + name);
    return new Savepoint(engine, name);
  }

  /**
   * Runs the work. If the database rejects its data, rolls back to the savepoint and returns the
   * failure. Any other failure is thrown.
   */
  Optional<LockstepException> attempt(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (LockstepException refusal) {
      if (refusal.kind() != LockstepException.Kind.REFUSED) {
        throw refusal;
      }
      try {
        rollBack();
      } catch (LockstepException transactionEnded) {
        refusal.addSuppressed(transactionEnded);
        throw refusal;
      }
      return Optional.of(refusal);
    }
  }

  void rollBack() {
    engine.execute("ROLLBACK TO SAVEPOINT " + name);
  }

  /** Reads something that this user may have no right to read. A transaction survives that. */
  public static <T> Optional<T> ifPermitted(JdbcEngine engine, Supplier<T> read) {
    Savepoint start = engine.hasOpenTransaction() ? set(engine, "_lockstep_read") : null;
    try {
      return Optional.of(read.get());
    } catch (LockstepException failure) {
      if (!ErrorCategory.NO_PRIVILEGE.includes(failure)) {
        throw failure;
      } else if (start != null) {
        start.rollBack();
      }
      return Optional.empty();
    }
  }
}
