package dev.lockstep.plan;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;

/** Which source rows a sync reads. Later steps ask this, and not the options. */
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

  /** Turns a table's options, and what the command asks for, into a mode. */
  static ReadMode of(Options options, boolean usesLedger, ReadExtent extent) {
    if (options.scope().isPresent()) {
      return SCOPED;
    } else if (extent == ReadExtent.EVERYTHING) {
      return FULL;
    } else if (options.has(Option.CAPTURE)) {
      return CAPTURED;
    }
    return usesLedger ? NEW_FILES : SINCE_CURSOR;
  }

  /**
   * Whether the commit saves the cursor, the ledger and the strategy. A scoped run is a one-off,
   * often with options of its own, so the usual run must go on as before.
   */
  public boolean savesProgress() {
    return this != SCOPED;
  }
}
