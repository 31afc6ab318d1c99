package dev.lockstep.sync;

/** How the table stands after a run. */
enum SyncOutcome {
  CURRENT,
  /** There is more to read: a resumed first load's early chunks have aged, or files are left. */
  BEHIND
}
