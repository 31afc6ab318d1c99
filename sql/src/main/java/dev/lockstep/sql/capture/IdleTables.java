package dev.lockstep.sql.capture;

import java.time.Duration;

/**
 * When a table without changes saves a newer position. That costs its destination a commit, but the
 * source cannot keep the log from an old position for ever.
 */
public final class IdleTables {
  /** The log that the source may write meanwhile. */
  public static final long MAX_BYTES = 16 << 20;

  public static final Duration MAX_AGE = Duration.ofMinutes(10);

  private IdleTables() {}
}
