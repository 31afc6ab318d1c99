package dev.lockstep.command.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.command.check.compare.CheckCoverage;
import dev.lockstep.command.check.inbox.FileHistory;
import dev.lockstep.command.check.inbox.FileReplay;
import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Message;
import org.jspecify.annotations.Nullable;

/**
 * Continues the check of an inbox table whose checksum is wrong or unverified. It compares the
 * table with a {@link FileReplay} of its files, to find the rows that differ or show that none
 * does.
 *
 * @param found the check so far
 * @param healer deletes the orphans; null if the check only reports
 */
record InboxCheck(
    TableContext context, Connectors connectors, CheckRun found, @Nullable Healer healer) {
  /** Heals a table from a comparison, if that found orphans. */
  interface Healer {
    void heal(TableContext context, CheckRun found, StateUpdate update);
  }

  static boolean appliesTo(CheckRun found) {
    ChecksumVerification.Status status = found.verification().status();
    return found.planner().status().usesLedger()
        && (status == ChecksumVerification.Status.CHANGED
            || status == ChecksumVerification.Status.UNVERIFIED);
  }

  /**
   * Returns the check with the result of the replay, or unchanged if the files cannot be replayed.
   */
  CheckRun run() {
    try {
      return FileReplay.with(context, destinationStatus(), connectors, this::compare);
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      context.recorder().warn("The table could not be compared with its files. " + Message.of(e));
      return found;
    }
  }

  private DestinationStatus destinationStatus() {
    return found.planner().status();
  }

  private CheckRun compare(FileReplay replay) {
    FileHistory history = replay.history();
    boolean changed = found.verification().status() == ChecksumVerification.Status.CHANGED;
    if (changed
        ? !history.isComplete()
        : !history.gone().isEmpty() || history.batches().isEmpty()) {
      return found;
    }
    long unused = replay.load();
    CheckRun compared =
        replay.compare(true, (replayed, planner) -> examine(replayed, planner, changed));
    if (!compared.showsEqualTables()
        || compared.compared().basis() != CheckCoverage.Basis.WHOLE_SOURCE) {
      ChecksumVerification.requireUnchanged(context, destinationStatus());
      // If some files may be missing, a difference proves nothing.
      return changed ? found.withReplay(compared, ChecksumVerification.Status.CHANGED) : found;
    } else if (changed && destinationStatus().strategy() == Strategy.SCD2) {
      // The edit may be in the history, which was not compared.
      return found;
    }
    context
        .recorder()
        .warn(
            "The table equals its files, which all had to be read again to show that. Run repair to renew its checksum.");
    return found.withReplay(compared, ChecksumVerification.Status.INTACT);
  }

  private CheckRun examine(TableContext replayed, ReadPlanner planner, boolean isComplete) {
    boolean heals = healer != null && isComplete;
    CheckRun compared =
        CheckRun.run(
            replayed,
            planner,
            connectors,
            null,
            heals ? CheckRun.Purpose.HEAL : CheckRun.Purpose.REPORT);
    if (heals) {
      // Keep the saved checksum, since it never included the rows that another program added.
      requireNonNull(healer)
          .heal(
              replayed,
              compared,
              (changes, write) -> {
                TableState unused = write.get();
                return destinationStatus().state();
              });
    }
    return compared;
  }
}
