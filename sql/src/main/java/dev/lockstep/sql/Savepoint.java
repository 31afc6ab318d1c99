package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import java.util.Optional;

/**
 * A point in the open transaction that refused work is rolled back to. It is never released: in
 * PostgreSQL, the rows would then seem to have been written after the state that describes them.
 */
record Savepoint(JdbcEngine engine, String name) {
  static Savepoint set(JdbcEngine engine, String name) {
    engine.execute("SAVEPOINT " + name);
    return new Savepoint(engine, name);
  }

  /** Runs the work, and returns why it was refused and rolled back, if it was. */
  Optional<LockstepException> attempt(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (LockstepException refusal) {
      if (refusal.kind() != LockstepException.Kind.REFUSED) {
        throw refusal;
      }
      try {
        engine.execute("ROLLBACK TO SAVEPOINT " + name);
      } catch (LockstepException transactionEnded) {
        refusal.addSuppressed(transactionEnded);
        throw refusal;
      }
      return Optional.of(refusal);
    }
  }
}
