package dev.lockstep;

/**
 * One result of the checks that run before a sync writes anything. Immutable; only Lockstep
 * implements it.
 */
public interface Finding {
  /** What was looked at. Later releases may add checks. */
  enum Check {
    KEY_UNIQUE,
    KEY_NOT_NULL,
    CURSOR_POPULATED,
    CURSOR_INDEXED,
    FOREIGN_WRITES,
    SCHEMA,
    /** The source's settings and rights, for a table that sets {@code capture}. */
    CAPTURE
  }

  /** An error stops the table's sync. */
  enum Level {
    OK,
    WARNING,
    ERROR
  }

  Check check();

  Level level();

  /**
   * How many rows or columns the finding is about. For a key that is not unique, it counts the rows
   * after the first of each key.
   */
  long count();

  String message();
}
