package dev.lockstep.command.check;

import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.DifferenceCounts;
import java.util.List;

/**
 * Decides a check's verdict. Only this class gives {@link Verdict#PASS}, and only from a {@link
 * CheckRun}, which has to state what it compared. To add a reason for WARN or FAIL, add a method to
 * {@link CheckIssues}.
 */
final class VerdictDecision {
  private final DifferenceCounts differenceCounts;
  private final List<CheckIssue> objections;

  private VerdictDecision(DifferenceCounts differenceCounts, List<CheckIssue> objections) {
    this.differenceCounts = differenceCounts;
    this.objections = objections;
  }

  /** Decides the verdict, and reports each issue as a warning. */
  static VerdictDecision of(TableContext context, CheckRun found) {
    List<CheckIssue> objections = new CheckIssues(context, found).all();
    objections.forEach(issue -> context.recorder().warn(issue.message()));
    return new VerdictDecision(found.differenceCounts(), objections);
  }

  Verdict verdict() {
    if (differenceCounts.needingRepair() > 0 || objections.stream().anyMatch(CheckIssue::fails)) {
      return Verdict.FAIL;
    }
    return differenceCounts.pending() > 0 || !objections.isEmpty() ? Verdict.WARN : Verdict.PASS;
  }
}
