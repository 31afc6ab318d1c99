package dev.lockstep.command.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.command.TableTask;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.plan.ReadExtent;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.run.TableRun;

/** The {@code sync} command. */
public record SyncTask(ReadExtent extent) implements TableTask<SyncResult> {
  @Override
  public boolean writes(TableSpec table) {
    return true;
  }

  @Override
  public SyncResult run(TableRun table) {
    return table.run(context -> TableSync.run(context, extent));
  }

  @Override
  public SyncResult failed(RunRecorder recorder, LockstepException cause) {
    return recorder.failed(cause);
  }

  @Override
  public SyncResult.Status status(SyncResult result) {
    return result.status();
  }
}
