package dev.lockstep.sql.duckdb;

/**
 * Derives one DuckDB instance's memory limit and thread count from the run's budget. Thread-safe.
 */
final class DuckDbMemory {
  private static final long MEGABYTE = 1L << 20;
  private static final long DEFAULT_BUDGET = 520 * MEGABYTE;

  /** Memory that the JVM, DuckDB's code, and DuckDB's allocations outside its own limit need. */
  private static final long OVERHEAD = 270 * MEGABYTE;

  private static final long MINIMUM_LIMIT = 128 * MEGABYTE;
  private static final long PER_THREAD = 125 * MEGABYTE;

  private final boolean chosenByUser;
  private final long threads;
  private long limit;
  private long applied;

  /** A budget of 0 means that the user set none. */
  DuckDbMemory(long budget) {
    this.chosenByUser = budget > 0;
    this.limit = Math.max(MINIMUM_LIMIT, (chosenByUser ? budget : DEFAULT_BUDGET) - OVERHEAD);
    // Each thread needs its own memory, so a small budget limits the threads on a large machine.
    this.threads = Math.min(Runtime.getRuntime().availableProcessors(), limit / PER_THREAD);
  }

  long threads() {
    return threads;
  }

  /** Brings the instance's settings up to date. */
  synchronized void apply(DuckDbEngine engine) {
    if (applied != limit) {
      engine.execute("SET memory_limit = '" + limit / MEGABYTE + "MiB'");
      engine.execute("SET threads = " + threads);
      applied = limit;
    }
  }

  /** Makes the next {@link #apply} set everything again, after the instance was reopened. */
  synchronized void forgetApplied() {
    applied = 0;
  }

  /** Doubles the limit for later sessions and returns true, unless the user set the budget. */
  synchronized boolean grow() {
    limit *= chosenByUser ? 1 : 2;
    return !chosenByUser;
  }

  /** Raises the limit for data that DuckDB cannot spill, unless the user set the budget. */
  synchronized void reserve(DuckDbEngine engine, long bytes) {
    if (!chosenByUser && bytes > limit) {
      limit = bytes;
      apply(engine);
    }
  }
}
