package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.pipeline.TableSpec;

/** The {@code sync} command. */
public record SyncTask(Extent extent) implements Task<SyncResult> {
  @Override
  public boolean writes(TableSpec table) {
    return true;
  }

  @Override
  public SyncResult run(TableRun table) {
    return table.run(job -> TableSync.run(job, extent));
  }

  @Override
  public SyncResult failed(Report report, LockstepException cause) {
    return report.failed(cause);
  }

  @Override
  public SyncResult.Status status(SyncResult result) {
    return result.status();
  }
}
