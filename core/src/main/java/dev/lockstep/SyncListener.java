package dev.lockstep;

/**
 * Receives a run's progress and results. Tables that run in parallel call it from several threads.
 */
public interface SyncListener {
  /**
   * A table began a step or read more rows.
   *
   * @param step what it is doing, in a word or two for people
   * @param rows rows read so far
   * @param expectedRows an estimate of all rows to read, or 0 if there is none
   */
  default void progress(String table, String step, long rows, long expectedRows) {}

  default void warning(String table, String message) {}

  /** A table failed and will not be retried. Its result follows. */
  default void failure(String table, LockstepException cause) {}

  default void finished(SyncResult result) {}

  /** A table's check ended, with any verdict. */
  default void checked(TableCheck check) {}

  /** A table's diff ended, with any verdict. */
  default void compared(TableDiff diff) {}
}
