package dev.lockstep.read.deletes;

import dev.lockstep.merge.Coverage;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.read.CursorRange;
import dev.lockstep.read.Stage;
import dev.lockstep.read.TableRead;
import dev.lockstep.run.TableContext;

/** A read of new and changed rows, followed by a {@link DeleteSearch}. */
public record DeletingRead(TableContext context, TableRead changes) implements TableRead {
  /** Returns the read with a search for deletes, if the table needs one. */
  public static TableRead around(TableContext context, ReadPlanner planner, TableRead read) {
    return planner.status().hasRows() && read.range().query().mapping().rules().searchesForDeletes()
        ? new DeletingRead(context, read)
        : read;
  }

  @Override
  public CursorRange range() {
    return changes.range();
  }

  @Override
  public boolean suitsFirstLoad() {
    return changes.suitsFirstLoad();
  }

  @Override
  public Stage stage() {
    Stage stage = changes.stage();
    return coverage() == Coverage.COMPLETE
        ? stage
        : new DeleteSearch(context, range().query().whole()).complete(stage);
  }

  @Override
  public Coverage coverage() {
    return changes.coverage();
  }

  @Override
  public void committed() {
    changes.committed();
  }

  @Override
  public void close() {
    changes.close();
  }
}
