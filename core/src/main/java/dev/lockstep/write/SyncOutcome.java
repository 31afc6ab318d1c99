package dev.lockstep.write;

/** Whether a sync has brought the table up to date. */
public enum SyncOutcome {
  CURRENT,
  /**
   * There is more to read: files are left, or the source may have changed since a resumed first
   * load began.
   */
  BEHIND
}
