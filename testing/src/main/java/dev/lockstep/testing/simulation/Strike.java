package dev.lockstep.testing.simulation;

/**
 * Which call of a run fails, and how.
 *
 * @param commit calls are counted from this commit of the run, or with 0 from its start
 * @param call 1 is that commit itself, or the run's first call
 * @param losesReply whether the call is carried out before it fails
 * @param further how many of the calls after it fail too
 * @param cutsConnection whether a server's connection is lost even if no reply is, or only its disk
 *     is full
 */
record Strike(int commit, int call, boolean losesReply, int further, boolean cutsConnection) {
  /** Every later call fails, so no clean-up runs. */
  static final int DEATH = Integer.MAX_VALUE;

  static final Strike NONE = new Strike(0, Integer.MAX_VALUE, false, 0, false);

  boolean kills() {
    return further == DEATH;
  }

  @Override
  public String toString() {
    return (commit == 0 ? "call " + call : "call " + call + " from commit " + commit)
        + (losesReply ? " loses its reply" : " fails")
        + (kills() ? ", and the run dies" : further > 0 ? ", and so do " + further + " more" : "");
  }
}
