package dev.lockstep.cli;

/** Displays the progress of the running tables. Implementations must be thread-safe. */
interface Progress {
  /** Takes the same arguments as {@link dev.lockstep.SyncListener#progress}. */
  void update(String table, String step, long rows, long expectedRows);

  void finish(String table);

  /** Runs code that prints whole lines, so that they do not mix with the progress display. */
  void interrupt(Runnable printing);

  void close();
}
