package dev.lockstep.read;

import dev.lockstep.merge.Coverage;
import dev.lockstep.plan.ReadMode;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.run.TableContext;

/** A read of a whole table, of new files, or from a cursor on. */
public record RangeRead(TableContext context, ReadPlanner planner, @Override CursorRange range)
    implements TableRead {
  @Override
  public boolean suitsFirstLoad() {
    return planner.mode() != ReadMode.SCOPED;
  }

  @Override
  public Stage stage() {
    return Stage.of(context, range.query().mapping(), range);
  }

  @Override
  public Coverage coverage() {
    return planner.coverage(range.isComplete());
  }
}
