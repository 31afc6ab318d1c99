package dev.lockstep.plan;

/** Which source rows a sync reads. {@link ReadPlanner} chooses the mode. */
public enum ReadMode {
  /** The rows from the saved cursor on; all of them if there is no cursor or no saved value. */
  SINCE_CURSOR,
  /** The rows that change capture names; all of them if it cannot name them. */
  CAPTURED,
  /** Every row, or every file, whatever was read before. */
  FULL,
  /** The files that the ledger does not list as loaded. */
  NEW_FILES,
  /** The rows that meet the {@code scope} condition. */
  SCOPED;

  /**
   * Whether the commit saves the cursor, the ledger and the strategy. A scoped run is a one-off,
   * often with options of its own, so the usual run must go on as before.
   */
  public boolean savesProgress() {
    return this != SCOPED;
  }
}
