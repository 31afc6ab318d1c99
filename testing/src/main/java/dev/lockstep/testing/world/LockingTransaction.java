package dev.lockstep.testing.world;

import dev.lockstep.connector.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * A transaction that locks the source table while a run is under way, and commits at the worst
 * moment: when the run has sent a statement and waits for that lock. It has a thread of its own,
 * because it may have to wait for the run first.
 */
final class LockingTransaction implements AutoCloseable {
  private final ServerTable table;
  private final List<String> statements;
  private CompletableFuture<Void> work = CompletableFuture.completedFuture(null);
  private volatile boolean executed;
  private volatile boolean runIsOver;

  LockingTransaction(ServerTable table, List<String> statements) {
    this.table = table;
    this.statements = statements;
  }

  /** Returns when the transaction has its locks, or is waiting for them. */
  void start() {
    work = CompletableFuture.runAsync(this::transact, task -> new Thread(task).start());
    try (Session watcher = table.connect("watcher")) {
      await(() -> executed || work.isDone() || watcher.finds(table.lockWaits()));
    }
  }

  private void transact() {
    try (Session session = table.connect("loader")) {
      session.begin();
      statements.forEach(session::execute);
      executed = true;
      await(() -> runIsOver || session.finds(table.lockWaits()));
      session.end("commit");
    }
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Waits.pause(Duration.ofMillis(2));
    }
  }

  /** Commits, if the run never waited for it. */
  @Override
  public void close() {
    runIsOver = true;
    work.join();
  }
}
