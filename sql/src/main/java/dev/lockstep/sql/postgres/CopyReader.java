package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.JdbcEngine;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** Streams a query's result in binary COPY format. Each message holds one row. Not thread-safe. */
final class CopyReader implements AutoCloseable {
  private final PostgresEngine engine;
  private final CopyOut copy;
  private final LongConsumer progress;
  private final Runnable unlock;
  private long messages;

  CopyReader(PostgresEngine engine, String query, LongConsumer progress) {
    this.engine = engine;
    this.progress = progress;
    this.unlock = new ReadLocks(engine).lock(query);
    try {
      this.copy =
          engine.call(
              () -> engine.copies().copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)"));
    } catch (LockstepException e) {
      throw ReadLocks.releaseAfter(unlock, e);
    }
  }

  /** The next message, or null once the server has confirmed that there are no more. */
  byte @Nullable [] next() {
    if (++messages % JdbcEngine.PROGRESS_ROWS == 0) {
      progress.accept(messages);
    }
    engine.watch().toggle();
    try {
      return copy.readFromCopy();
    } catch (SQLException e) {
      throw engine.translate(e);
    } finally {
      engine.watch().toggle();
    }
  }

  /** Aborts the connection if the read is unfinished, because draining it could take hours. */
  @Override
  public void close() {
    if (copy.isActive()) {
      engine.watch().abort();
    } else {
      unlock.run();
    }
  }
}
