package dev.lockstep.merge;

/** How incoming rows relate to the whole table, which decides what their absence can prove. */
public enum Coverage {
  /** Every source row in scope. */
  COMPLETE,
  /** Every source row from some point on, with no earlier run to vouch for the table. */
  UNVOUCHED,
  /** Recent changes, some of which may have been seen before. */
  OVERLAPPING,
  /** Rows that a ledger proves were never loaded. */
  UNSEEN;

  /** Whether earlier runs vouch for the stored rows that no incoming row is like. */
  public boolean isIncrement() {
    return this == OVERLAPPING || this == UNSEEN;
  }
}
