package dev.lockstep.plan;

/** How much of its source a run reads. */
public enum ReadExtent {
  SINCE_LAST_RUN,
  EVERYTHING
}
