package dev.lockstep.command.check.compare;

import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.connector.capture.Changes;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Differences;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.capture.StagedKeys;
import dev.lockstep.read.capture.TableCapture;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CapturePosition;
import java.util.List;

/**
 * Finds the differences of a table with change capture that its next sync will resolve: those whose
 * keys have changed since the saved position. Any other difference is one that capture cannot see.
 */
record PendingChanges(TableContext context, ReadPlanner planner, CapturePosition saved) {
  /** Call it after the last comparison, so that it covers every change that a comparison saw. */
  void mark(List<Differences> passes) {
    List<Differences> open =
        passes.stream().filter(pass -> pass.count("NOT " + Differences.PENDING) > 0).toList();
    if (open.isEmpty()) {
      return;
    }
    TableMapping mapping = planner.mapping().orElseThrow();
    try (Changes changes = new TableCapture(context, planner, true).allSince(saved)) {
      if (changes.rows() instanceof ChangedRows.Unknown unknown) {
        markAll(open, unknown);
        return;
      } else if (changes.rows() instanceof ChangedRows.None) {
        return;
      }
      StagedKeys keys = new StagedKeys(context, mapping);
      if (changes.rows() instanceof ChangedRows.Keys logged) {
        while (logged.batches().hasNext()) {
          ChangedRows.KeyBatch batch = logged.batches().next();
          keys.add(batch.relation());
          if (batch.existing() != null) {
            // A row may be spelled otherwise now than in the log.
            keys.add(
                SourceQuery.of(context.source().engine(), mapping, null).rows(batch.condition()));
          }
          if (StagedKeys.mayBeRespelled(context, mapping, batch)) {
            // The sync then compares all keys, which finds every orphan.
            open.forEach(pass -> pass.markPending(Action.ABSENT));
          }
        }
      } else if (changes.rows() instanceof ChangedRows.Matching matching) {
        keys.add(
            SourceQuery.of(context.source().engine(), mapping, null).rows(matching.condition()));
      }
      open.forEach(pass -> pass.markPending(keys.as(pass.rules().key())));
    }
  }

  private void markAll(List<Differences> passes, ChangedRows.Unknown unknown) {
    if (unknown.reason() != null) {
      context.recorder().warn("The next sync reads the whole table, because " + unknown.reason());
    }
    for (Differences pass : passes) {
      if (pass.shrinkViolation("1 = 1").isEmpty()) {
        List.of(Action.INSERT, Action.UPDATE, Action.BACKFILL, Action.DELETE)
            .forEach(pass::markPending);
        if (pass.rules().deletesAbsentRows()) {
          pass.markPending(Action.ABSENT);
        }
      }
    }
  }
}
