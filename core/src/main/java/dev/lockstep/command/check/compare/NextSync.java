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
import dev.lockstep.read.capture.TableCapture;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Message;
import dev.lockstep.write.SchemaChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Predicts which differences the next sync will resolve. A check reports those as pending rather
 * than as failures.
 *
 * @param willRun false if the table has no usable saved state, or if that sync would be refused
 * @param start where its read starts; null for the beginning
 * @param capture the position that it goes on from, if it uses change capture. {@link
 *     PendingChanges} then decides what is pending.
 */
public record NextSync(
    TableMapping mapping,
    boolean willRun,
    @Nullable CursorValue start,
    @Nullable CapturePosition capture) {
  /**
   * The next sync reads an invalidated table in full, but the saved cursor or position still tells
   * damage from what is pending. A table also looks invalidated if a sync has changed its sample
   * row just after the check read its state.
   */
  static NextSync of(TableContext context, ReadPlanner planner) {
    DestinationStatus status = planner.status();
    TableMapping mapping = planner.mapping().orElseThrow();
    boolean hasProgress = !status.usesLedger() && (planner.canResume() || status.isInvalidated());
    String saved = hasProgress ? status.state().cursor() : null;
    CapturePosition position = hasProgress ? TableCapture.saved(context, planner) : null;
    boolean hasUsableState =
        status.wasSynced()
            && (!status.isInvalidated()
                || saved != null
                || position != null
                || status.usesLedger());
    return new NextSync(
        mapping,
        hasUsableState
            && status.writeRefusal(context).isEmpty()
            && isAllowed(context, new SchemaChange(mapping, status, List.of())),
        CursorRange.start(mapping, saved),
        position);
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

  /** Whether it is known to read the whole source. */
  boolean readsAll() {
    return start == null && capture == null;
  }

  /** Returns the SQL condition for the source rows that the next sync reads. */
  String reads() {
    return start == null ? "1 = 1" : requireNonNull(mapping.cursor()).fromOrNull(start);
  }

  /** Returns the SQL condition for the source rows whose differences are pending. */
  String pendingCondition() {
    return willRun && capture == null ? reads() : "1 = 0";
  }

  /** Returns the actions by which the next sync deletes stored rows that match no source row. */
  List<Action> deletes(Differences found) {
    MergeRules rules = mapping.rules();
    if (!willRun
        || (!rules.searchesForDeletes() && !readsAll())
        || !rules.deletesAbsentRows()
        || found.shrinkViolation("1 = 1").isPresent()) {
      return List.of();
    }
    return rules.removesExtraRows() && readsAll()
        ? List.of(Action.ABSENT, Action.DUPLICATE)
        : List.of(Action.ABSENT);
  }
}
