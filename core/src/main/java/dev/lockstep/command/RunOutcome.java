package dev.lockstep.command;

import dev.lockstep.CheckResult;
import dev.lockstep.PlanResult;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TablePlan;
import java.util.List;

/** The results of a command's tables, in the pipeline's order. */
public record RunOutcome<R>(String runId, List<R> tables) {
  private record Runs(@Override String runId, @Override List<SyncResult> tables)
      implements RunResult {}

  private record Plans(@Override String runId, @Override List<TablePlan> tables)
      implements PlanResult {}

  private record Checks(@Override String runId, @Override List<TableCheck> tables)
      implements CheckResult {}

  public static RunResult ofRuns(RunOutcome<SyncResult> outcome) {
    return new Runs(outcome.runId, outcome.tables);
  }

  public static PlanResult ofPlans(RunOutcome<TablePlan> outcome) {
    return new Plans(outcome.runId, outcome.tables);
  }

  public static CheckResult ofChecks(RunOutcome<TableCheck> outcome) {
    return new Checks(outcome.runId, outcome.tables);
  }
}
