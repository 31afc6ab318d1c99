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
  private long limit;

  /** A budget of 0 means that the user set none. */
  DuckDbMemory(long budget) {
    this.chosenByUser = budget > 0;
    this.limit = Math.max(LEAST, (chosenByUser ? budget : USUAL_BUDGET) - OVERHEAD);
  }

  /** Each thread needs memory of its own, so a small budget on a large machine uses few. */
  synchronized void apply(Engine engine) {
    long threads = Math.min(Runtime.getRuntime().availableProcessors(), limit / PER_THREAD);
    engine.execute("SET memory_limit = '" + limit / MEGABYTE + "MiB'");
    engine.execute("SET threads = " + Math.max(1, threads));
  }

  /** Makes room for what DuckDB cannot spill, unless the user set the budget. */
  synchronized void reserve(Engine engine, long bytes) {
    if (!chosenByUser && bytes > limit) {
      limit = bytes;
      engine.execute("SET memory_limit = '" + limit / MEGABYTE + "MiB'");
    }
  }
}
