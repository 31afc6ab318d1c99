package dev.lockstep.command.check.compare;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.CursorRange;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Message;
import dev.lockstep.write.SchemaChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the next sync will bring, which a check therefore does not hold against a table.
 *
 * @param willRun false if nothing vouches for the table, or if that sync would be refused
 * @param start where its read starts; null for the beginning
 */
public record NextSync(TableMapping mapping, boolean willRun, @Nullable CursorValue start) {
  /**
   * A table that another program has damaged is read again, but that is no excuse for its old rows.
   */
  static NextSync of(TableContext context, ReadPlanner planner) {
    DestinationStatus status = planner.status();
    TableMapping mapping = planner.mapping().orElseThrow();
    String saved =
        status.usesLedger() || !(planner.canResume() || status.isInvalidated())
            ? null
            : status.state().cursor();
    boolean vouched =
        status.wasSynced() && (!status.isInvalidated() || saved != null || status.usesLedger());
    return new NextSync(
        mapping,
        vouched
            && status.writeRefusal(context).isEmpty()
            && isAllowed(context, new SchemaChange(mapping, status, List.of())),
        CursorRange.start(mapping, saved));
  }

  private static boolean isAllowed(TableContext context, SchemaChange change) {
    try {
      change.validate();
      return true;
    } catch (LockstepException e) {
      warnOfRefusal(context, e);
      return false;
    }
  }

  public static void warnOfRefusal(TableContext context, LockstepException refusal) {
    context.recorder().warn("No sync can run, so nothing is pending. " + Message.of(refusal));
  }

  /** True for the source rows that it reads. */
  String reads() {
    return start == null ? "1 = 1" : requireNonNull(mapping.cursor()).fromOrNull(start);
  }

  /** True for the source rows whose differences are pending. */
  String pendingCondition() {
    return willRun ? reads() : "1 = 0";
  }

  /** The actions by which it deletes stored rows that no source row names. */
  List<Action> deletes(Differences found) {
    MergeRules rules = mapping.rules();
    if (!willRun
        || start != null
        || !rules.deletesAbsentRows()
        || found.shrinkViolation("1 = 1").isPresent()) {
      return List.of();
    }
    return rules.removesExtraRows()
        ? List.of(Action.ABSENT, Action.DUPLICATE)
        : List.of(Action.ABSENT);
  }
}
