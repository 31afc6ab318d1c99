package dev.lockstep.testing.simulation;

/** What a simulation has tried. Not thread-safe. */
final class Tally {
  private int runs;
  private int failures;
  private int deaths;
  private int lostCommitReplies;
  private int checks;

  void ran(Calls calls) {
    runs++;
    if (calls.struck().isPresent()) {
      failures++;
      deaths += calls.strike().kills() ? 1 : 0;
      lostCommitReplies += calls.lostCommitReply() ? 1 : 0;
    }
  }

  void checked() {
    checks++;
  }

  @Override
  public String toString() {
    return "%s runs, %s with a failure, %s deaths, %s lost commit replies, %s checks"
        .formatted(runs, failures, deaths, lostCommitReplies, checks);
  }
}
