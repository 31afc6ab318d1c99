package dev.lockstep.merge;

/**
 * How much of the source a read covers. This decides whether a stored row that the read did not
 * return may be deleted.
 */
public enum Coverage {
  /** Every source row in scope. */
  COMPLETE,
  /**
   * Every source row from some cursor value on, for a table that no earlier run is known to have
   * synced.
   */
  FROM_CURSOR_UNVERIFIED,
  /** Recent changes, some of which may have been seen before. */
  OVERLAPPING,
  /** Rows from files that were never loaded, according to the list of loaded files. */
  NEW_FILES;

  /**
   * True if this run reads only changes. Stored rows that match no incoming row were synced earlier
   * and need no comparison.
   */
  public boolean isIncremental() {
    return this == OVERLAPPING || this == NEW_FILES;
  }
}
