package dev.lockstep.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.TablePlan;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.sync.RunRecorder;
import dev.lockstep.sync.TableRun;
import dev.lockstep.sync.TableTask;

/** The {@code plan} command. */
public final class PlanTask implements TableTask<TablePlan> {
  @Override
  public boolean writes(TableSpec table) {
    return false;
  }

  @Override
  public TablePlan run(TableRun table) {
    SyncPreview preview = new SyncPreview();
    return preview.with(table.run(preview::make));
  }

  @Override
  public TablePlan failed(RunRecorder recorder, LockstepException cause) {
    return new SyncPreview().with(recorder.failed(cause));
  }
}
