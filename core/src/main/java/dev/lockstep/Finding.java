package dev.lockstep;

/** One result of the pre-flight. Immutable; only Lockstep implements it. */
public interface Finding {
  /** What was looked at. Later releases may add checks. */
  enum Check {
    KEY_UNIQUE,
    KEY_NOT_NULL,
    CURSOR_POPULATED,
    CURSOR_INDEXED,
    FOREIGN_WRITES,
    SCHEMA
  }

  /** An error stops the table's sync. */
  enum Level {
    OK,
    WARNING,
    ERROR
  }

  Check check();

  Level level();

  /** The rows or columns that it is about; for a key, the rows beyond the first of each. */
  long count();

  String message();
}
