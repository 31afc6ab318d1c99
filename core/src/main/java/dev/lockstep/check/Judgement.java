package dev.lockstep.check;

import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.state.Tally;
import dev.lockstep.sync.Job;
import java.util.List;

/**
 * The one place that decides whether a check may pass. No other class names {@link Verdict#PASS} to
 * give it, and a judgement is only made of an {@link Examination}, which has to state what it
 * compared. To add a reason for WARN or FAIL, add a method to {@link Objections}.
 */
final class Judgement {
  private final Tally tally;
  private final List<Objection> objections;

  private Judgement(Tally tally, List<Objection> objections) {
    this.tally = tally;
    this.objections = objections;
  }

  /** Judges a table, and reports each objection as a warning. */
  static Judgement of(Job job, Examination found) {
    List<Objection> objections = new Objections(job, found).all();
    objections.forEach(objection -> job.report().warn(objection.message()));
    return new Judgement(found.tally(), objections);
  }

  Verdict verdict() {
    if (tally.lasting() > 0 || objections.stream().anyMatch(Objection::fails)) {
      return Verdict.FAIL;
    }
    return tally.pending() > 0 || !objections.isEmpty() ? Verdict.WARN : Verdict.PASS;
  }
}
