package dev.lockstep.sql.duckdb;

import dev.lockstep.connector.Engine;

/** Shares out a run's memory budget to one DuckDB instance. Thread-safe. */
final class DuckDbMemory {
  private static final long MEGABYTE = 1L << 20;
  private static final long USUAL_BUDGET = 520 * MEGABYTE;

  /** The JVM, DuckDB's code, and what DuckDB allocates outside its own limit. */
  private static final long OVERHEAD = 270 * MEGABYTE;

  private static final long LEAST = 128 * MEGABYTE;
  private static final long PER_THREAD = 125 * MEGABYTE;

  private final boolean chosenByUser;
  private final long threads;
  private long limit;
  private long applied;

  /** A budget of 0 means that the user set none. */
  DuckDbMemory(long budget) {
    this.chosenByUser = budget > 0;
    this.limit = Math.max(LEAST, (chosenByUser ? budget : USUAL_BUDGET) - OVERHEAD);
    // Each thread needs memory of its own, so a small budget on a large machine uses few.
    this.threads = Math.min(Runtime.getRuntime().availableProcessors(), limit / PER_THREAD);
  }

  long threads() {
    return threads;
  }

  /** Brings the instance's settings up to date. */
  synchronized void apply(Engine engine) {
    if (applied != limit) {
      engine.execute("SET memory_limit = '" + limit / MEGABYTE + "MiB'");
      engine.execute("SET threads = " + threads);
      applied = limit;
    }
  }

  /** For an instance that was opened anew. */
  synchronized void forgetApplied() {
    applied = 0;
  }

  /** Doubles the limit for sessions to come, unless the user set the budget; says if it did. */
  synchronized boolean grow() {
    limit *= chosenByUser ? 1 : 2;
    return !chosenByUser;
  }

  /** Makes room for what DuckDB cannot spill, unless the user set the budget. */
  synchronized void reserve(Engine engine, long bytes) {
    if (!chosenByUser && bytes > limit) {
      limit = bytes;
      apply(engine);
    }
  }
}
