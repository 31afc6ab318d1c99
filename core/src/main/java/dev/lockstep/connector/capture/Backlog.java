package dev.lockstep.connector.capture;

import org.jspecify.annotations.Nullable;

/**
 * How much log lies behind a position. A part is null if the source has no such measure.
 *
 * @param behindBytes the log that was written since the position
 * @param retainedBytes the log that the source keeps for Lockstep
 */
public record Backlog(@Nullable Long behindBytes, @Nullable Long retainedBytes) {
  public static final Backlog UNKNOWN = new Backlog(null, null);
}
