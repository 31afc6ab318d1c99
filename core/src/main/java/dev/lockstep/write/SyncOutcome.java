package dev.lockstep.write;

/** How the table stands after a run. */
public enum SyncOutcome {
  CURRENT,
  /** There is more to read: a resumed first load's early chunks have aged, or files are left. */
  BEHIND
}
