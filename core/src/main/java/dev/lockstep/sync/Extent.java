package dev.lockstep.sync;

/** How much of its source a run reads. */
public enum Extent {
  SINCE_LAST_RUN,
  EVERYTHING
}
