package dev.lockstep.command;

import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.read.CursorRange;
import dev.lockstep.read.RangeRead;
import dev.lockstep.read.TableRead;
import dev.lockstep.read.capture.CapturedRead;
import dev.lockstep.read.capture.TableCapture;
import dev.lockstep.read.deletes.DeletingRead;
import dev.lockstep.run.TableContext;

/** Starts the kind of read that a planner has chosen, for a sync or its preview. */
public final class TableReads {
  private TableReads() {}

  /** {@code dryRun} is true if the read will not be committed. */
  public static TableRead start(TableContext context, ReadPlanner planner, boolean dryRun) {
    TableRead read =
        planner.usesCapture()
            ? CapturedRead.start(context, planner, dryRun)
            : byRange(context, planner);
    return DeletingRead.around(context, planner, read);
  }

  private static TableRead byRange(TableContext context, ReadPlanner planner) {
    if (planner.mode().savesProgress()) {
      TableCapture.warnOfAbandonedCapture(context, planner.status().state(), null);
    }
    return new RangeRead(context, planner, CursorRange.of(context, planner));
  }
}
