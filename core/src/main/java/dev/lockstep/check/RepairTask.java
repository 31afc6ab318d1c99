package dev.lockstep.check;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.sync.ChecksumUpdate;
import dev.lockstep.sync.Extent;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Report;
import dev.lockstep.sync.RunSettings;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.TableRun;
import dev.lockstep.sync.Task;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code repair} command. */
public final class RepairTask implements Task<SyncResult> {
  private final @Nullable Duration window;
  private final boolean writes;

  private RepairTask(@Nullable Duration window, boolean writes) {
    this.window = window;
    this.writes = writes;
  }

  public static RepairTask applying(RunSettings settings) {
    return new RepairTask(settings.window(), true);
  }

  public static RepairTask rehearsing(RunSettings settings) {
    return new RepairTask(settings.window(), false);
  }

  @Override
  public boolean writes(TableSpec table) {
    return writes;
  }

  @Override
  public SyncResult.Event event(TableSpec table) {
    return SyncResult.Event.REPAIR;
  }

  @Override
  public SyncResult run(TableRun table) {
    return table.run(job -> repair(job, table.connectors()));
  }

  private void repair(Job job, Connectors connectors) {
    Standing standing = Standing.of(job).unscoped();
    if (standing.usesLedger()) {
      InboxRepair.run(job, standing, connectors, writes);
      return;
    }
    Intent intent = new Intent(job, standing, Extent.SINCE_LAST_RUN);
    Comparison comparison =
        intent.plan().isEmpty() ? null : new Comparison(job, connectors, intent, window);
    if (comparison == null || comparison.seesOnlyNewRows()) {
      job.report()
          .warn(
              "Nothing was compared: the source holds only changes, and sync loads the new ones.");
      return;
    }
    Mending.refuseUnfitTable(intent);
    Look look = comparison.first();
    StateUpdate update =
        standing.changesOnly() && standing.wasSynced()
            ? new ChangesRepair(
                job,
                intent.plan().orElseThrow(),
                ChecksumUpdate.savedOrUnverified(job, standing),
                look.sourceRows(),
                !comparison.isLimited() && look.differences().skipped() == 0)
            : StateUpdate.NONE;
    Mending mending = new Mending(job, intent, comparison, update);
    if (writes) {
      mending.repair(look);
    } else {
      mending.rehearse(look);
    }
  }

  @Override
  public SyncResult failed(Report report, LockstepException cause) {
    return report.failed(cause);
  }

  /** A rehearsal changes nothing that a later table could depend on. */
  @Override
  public SyncResult.Status status(SyncResult result) {
    return writes ? result.status() : SyncResult.Status.OK;
  }
}
