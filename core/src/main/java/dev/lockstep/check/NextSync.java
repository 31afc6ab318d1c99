package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.state.CursorValue;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.SchemaChange;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.Window;
import dev.lockstep.text.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the next sync will bring, which a check therefore does not hold against a table.
 *
 * @param excuses false if nothing vouches for the table, or if that sync would be refused
 * @param start where its read starts; null for the beginning
 */
record NextSync(Plan plan, boolean excuses, @Nullable CursorValue start) {
  /**
   * A table that another program has damaged is read again, but that is no excuse for its old rows.
   */
  static NextSync of(Job job, Intent intent) {
    Standing standing = intent.standing();
    Plan plan = intent.plan().orElseThrow();
    String saved =
        standing.usesLedger() || !(intent.continues() || standing.lost())
            ? null
            : standing.state().cursor();
    boolean vouched =
        standing.wasSynced() && (!standing.lost() || saved != null || standing.usesLedger());
    return new NextSync(
        plan,
        vouched
            && standing.takeover(job).isEmpty()
            && isAdmitted(job, new SchemaChange(plan, standing, List.of())),
        Window.start(plan, saved));
  }

  private static boolean isAdmitted(Job job, SchemaChange change) {
    try {
      change.admit();
      return true;
    } catch (LockstepException e) {
      warnOfRefusal(job, e);
      return false;
    }
  }

  static void warnOfRefusal(Job job, LockstepException refusal) {
    job.report().warn("No sync can run, so nothing is pending. " + Message.of(refusal));
  }

  /** True for the source rows that it reads. */
  String reads() {
    return start == null ? "1 = 1" : requireNonNull(plan.cursor()).fromOrNull(start);
  }

  /** True for the source rows whose differences are pending. */
  String brings() {
    return excuses ? reads() : "1 = 0";
  }

  /** The actions by which it deletes stored rows that no source row names. */
  List<Action> deletes(Differences found) {
    MergeRules rules = plan.rules();
    if (!excuses
        || start != null
        || !rules.deletesAbsentRows()
        || found.shrinkage("1 = 1").isPresent()) {
      return List.of();
    }
    return rules.removesExtraRows() ? List.of(Action.ABSENT, Action.EXTRA) : List.of(Action.ABSENT);
  }
}
