package dev.lockstep;

import org.jspecify.annotations.Nullable;

/**
 * How far a table that sets {@code capture} has got in its source's changes. Immutable; only
 * Lockstep implements it.
 */
public interface CaptureStatus {
  /** The saved position, as the source spells it, such as a PostgreSQL LSN. */
  String position();

  /** How long ago the last successful sync started; null if none is on record. */
  @Nullable Double lagSeconds();

  /**
   * How much log the source has written since the position, for any table. Null if the source is
   * out of reach or cannot tell.
   */
  @Nullable Long behindBytes();

  /** How much log the source keeps for Lockstep. Null if it is out of reach or cannot tell. */
  @Nullable Long retainedBytes();

  /** The name of the replication slot; null if the source needs none. */
  @Nullable String slot();
}
