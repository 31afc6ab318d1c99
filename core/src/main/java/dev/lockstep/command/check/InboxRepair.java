package dev.lockstep.command.check;

import dev.lockstep.LockstepException;
import dev.lockstep.command.check.compare.TableComparison;
import dev.lockstep.command.check.inbox.FileHistory;
import dev.lockstep.command.check.inbox.FileReplay;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.connector.ledger.SourceFile.State;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.TableFingerprints;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.ExternalWrites;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.write.ChecksumUpdate;
import java.util.List;
import java.util.function.Supplier;

/**
 * Repairs an inbox table from the files that it was loaded from. A {@link FileReplay} that lacks a
 * file would undo that file's changes. So unless all files are known to be there, the repair
 * commits only if the table then matches its checksum again.
 *
 * @param status the status of the real table, with its saved state
 * @param mapping the mapping from the replay to the table
 */
record InboxRepair(
    TableContext context,
    DestinationStatus status,
    FileHistory history,
    TableMapping mapping,
    long replayedRows)
    implements StateUpdate {
  private static final int MOST_NAMES = 5;

  /** Repairs the table, or if {@code writes} is false, reports what that would do. */
  static void run(
      TableContext context, DestinationStatus status, Connectors connectors, boolean writes) {
    status
        .writeRefusal(context)
        .or(() -> ForgottenFiles.describe(context, status).map(text -> Errors.refused("%s", text)))
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    if (status.schema() == null) {
      throw Errors.refused(
          "The destination has no such table. Run sync, which creates it. If its files have been archived, copy all of them back into the inbox first.");
    }
    ChecksumVerification verification = ChecksumVerification.compute(context, status);
    if (verification.status() == ChecksumVerification.Status.INTACT) {
      return;
    } else if (status.state().source() == null) {
      throw Errors.refused("No files have been loaded into the table. Run sync first.");
    }
    FileReplay.with(
        context,
        status,
        connectors,
        replay -> {
          FileHistory history = replay.history();
          if (history.batches().isEmpty() && !history.isComplete()) {
            throw incomplete(history, verification.status() == ChecksumVerification.Status.CHANGED);
          }
          long rows = replay.load();
          // If the files produce fewer rows than Lockstep wrote, the other stored rows must not be
          // deleted as orphans.
          boolean whole =
              history.isComplete()
                  || (verification.status() == ChecksumVerification.Status.CHANGED
                      && rows == verification.writtenRows());
          return replay.compare(
              whole,
              (replayed, planner) -> {
                TableComparison comparison =
                    new TableComparison(replayed, connectors, planner, null);
                InboxRepair update =
                    new InboxRepair(
                        context, status, history, planner.mapping().orElseThrow(), rows);
                Repair repair = new Repair(replayed, planner, comparison, update);
                refuseMissingColumn(planner.mapping().orElseThrow());
                if (writes) {
                  repair.repair(comparison.firstPass());
                } else {
                  repair.dryRun(comparison.firstPass());
                }
                return repair;
              });
        });
  }

  /** A sync would add the column only if a new file had it. */
  private static void refuseMissingColumn(TableMapping mapping) {
    if (!mapping.missing().isEmpty()) {
      Column column = mapping.missing().get(0);
      throw Errors.refused(
          "The table lacks the column \"%s\" (%s), which its files have. Add the column again, and then repair.",
          column.name(), column.type());
    }
  }

  @Override
  public TableState around(ClassifiedRows changes, Supplier<TableState> write) {
    TableState unused = write.get();
    Checksum saved = ChecksumUpdate.savedOrUnverified(context, status);
    Checksum.Sum actual = ChecksumVerification.sumOf(context, saved);
    boolean isScoped = context.spec().options().scope().isPresent();
    if (history.isComplete()) {
      warnOfHistory();
      return stateAfter(changes, isScoped ? saved : saved.renewed(actual));
    } else if (saved.verified() && actual.equals(saved.sum())) {
      return stateAfter(changes, saved);
    } else if (saved.verified() || isScoped || !agreesWithEarlierRelease(changes)) {
      throw incomplete(history, saved.verified());
    }
    return stateAfter(changes, saved.renewed(actual).withFiles(history.hash()));
  }

  /** After a complete repair, no file's rows are in doubt, so a resend counts as new again. */
  @Override
  public List<SourceFile> ledger() {
    if (!history.isComplete() || context.spec().options().scope().isPresent()) {
      return List.of();
    }
    return context.table().stateStore().files().stream()
        .map(file -> file.withStates(state -> state == State.STALE ? State.LOADED : state))
        .toList();
  }

  /**
   * Whether to accept the repair of a table that an earlier release wrote without a checksum. The
   * files must account for every row. Their order is a guess, so they may change rows only if the
   * order does not matter.
   */
  private boolean agreesWithEarlierRelease(ClassifiedRows changes) {
    boolean orderMatters =
        history.batches().size() > 1
            && mapping.rules().hasUniqueKey()
            && !status.options().has(Option.VERSION);
    return history.gone().isEmpty()
        && !(orderMatters && changes.writesRows())
        && mapping
                .expectedTarget(context, mapping.rules(), List.of())
                .count(context.engine(), mapping.rules())
            == replayedRows;
  }

  private void warnOfHistory() {
    if (mapping.rules().keepsHistory()) {
      context
          .recorder()
          .warn(
              "Only the current rows were repaired. The files cannot tell whether older versions were edited too.");
    }
  }

  private TableState stateAfter(ClassifiedRows changes, Checksum checksum) {
    TableFingerprints fingerprints = new TableFingerprints(context.engine(), context.table());
    return status
        .state()
        .withFingerprint(
            fingerprints
                .after(changes, mapping.sampleColumns(mapping.rules()).of(status))
                .following(status.state()))
        .withRows(ExternalWrites.countRows(context))
        .withChecksum(checksum);
  }

  private static LockstepException incomplete(FileHistory history, boolean hasChecksum) {
    List<String> gone = history.gone();
    if (gone.isEmpty() && !hasChecksum) {
      return Errors.refused(
          "The table differs from the files in the inbox and its archive. It was written"
              + " without a checksum, so Lockstep cannot tell whether those are all of its"
              + " files or in which order they were loaded, and nothing was repaired. Undo any"
              + " edits and repair again, or load the files into a new table. %s",
          CheckIssues.ACCEPT);
    } else if (gone.isEmpty()) {
      return Errors.refused(
          "The files in the inbox and its archive do not make the rows that Lockstep wrote, so nothing was repaired. A file may have been overwritten or loaded with other options, or the table has rows from elsewhere. Restore the files or the options. %s",
          CheckIssues.ACCEPT);
    }
    return Errors.refused(
        "Nothing was repaired, because the table was loaded from %s that neither the inbox nor an archive has now: %s%s. Put the files back, or name their folder with archive. %s",
        Words.count(gone.size(), "file"),
        String.join(", ", gone.subList(0, Math.min(MOST_NAMES, gone.size()))),
        gone.size() > MOST_NAMES ? ", …" : "",
        CheckIssues.ACCEPT);
  }
}
