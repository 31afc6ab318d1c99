package dev.lockstep.cli;

/** Shows how far the running tables have come. Thread-safe. */
interface Progress {
  /** As {@link dev.lockstep.SyncListener#progress}. */
  void update(String table, String step, long rows, long expectedRows);

  void finish(String table);

  /** Lets something else print whole lines. */
  void interrupt(Runnable printing);

  void close();
}
