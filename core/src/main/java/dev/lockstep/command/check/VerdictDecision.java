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
  private final List<CheckIssue> issues;

  private VerdictDecision(DifferenceCounts differenceCounts, List<CheckIssue> issues) {
    this.differenceCounts = differenceCounts;
    this.issues = issues;
  }

  /** Decides the verdict, and reports each issue as a warning. */
  static VerdictDecision of(TableContext context, CheckRun found) {
    List<CheckIssue> issues = new CheckIssues(context, found).all();
    issues.forEach(issue -> context.recorder().warn(issue.message()));
    return new VerdictDecision(found.differenceCounts(), issues);
  }

  Verdict verdict() {
    if (differenceCounts.needingRepair() > 0 || issues.stream().anyMatch(CheckIssue::fails)) {
      return Verdict.FAIL;
    }
    return differenceCounts.pending() > 0 || !issues.isEmpty() ? Verdict.WARN : Verdict.PASS;
  }
}
