package dev.lockstep.check;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.merge.Changes;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.TableState;
import dev.lockstep.sync.ChecksumUpdate;
import dev.lockstep.sync.FileHistory;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.Replay;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.TableMarks;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.function.Supplier;

/**
 * Repairs an inbox table from the files that it was loaded from. A {@link Replay} that lacks a file
 * would undo that file's changes. So unless its history is known to be complete, the repair only
 * commits if the table then matches its checksum again.
 *
 * @param standing the real table's, with its state
 * @param plan that of the comparison with the replay
 */
record InboxRepair(Job job, Standing standing, FileHistory history, Plan plan, long replayedRows)
    implements StateUpdate {
  private static final int MOST_NAMES = 5;

  /** Repairs the table, or if {@code writes} is false, reports what that would do. */
  static void run(Job job, Standing standing, Connectors connectors, boolean writes) {
    standing
        .takeover(job)
        .or(() -> ForgottenFiles.describe(job, standing).map(text -> Errors.refused("%s", text)))
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    if (standing.schema() == null) {
      throw Errors.refused(
          "The destination has no such table. Run sync, which creates it. If its files have been archived, copy all of them back into the inbox first.");
    }
    Integrity integrity = Integrity.of(job, standing);
    if (integrity.status() == Integrity.Status.INTACT) {
      return;
    } else if (standing.state().source() == null) {
      throw Errors.refused("No files have been loaded into the table. Run sync first.");
    }
    Replay.with(
        job,
        standing,
        connectors,
        replay -> {
          FileHistory history = replay.history();
          if (history.batches().isEmpty() && !history.isComplete()) {
            throw incomplete(history, integrity.status() == Integrity.Status.CHANGED);
          }
          long rows = replay.load();
          // If the files make fewer rows than Lockstep wrote, the other rows are no orphans.
          boolean whole =
              history.isComplete()
                  || (integrity.status() == Integrity.Status.CHANGED
                      && rows == integrity.writtenRows());
          return replay.compare(
              whole,
              (replayed, intent) -> {
                Comparison comparison = new Comparison(replayed, connectors, intent, null);
                InboxRepair update =
                    new InboxRepair(job, standing, history, intent.plan().orElseThrow(), rows);
                Mending mending = new Mending(replayed, intent, comparison, update);
                refuseMissingColumn(intent.plan().orElseThrow());
                if (writes) {
                  mending.repair(comparison.first());
                } else {
                  mending.rehearse(comparison.first());
                }
                return mending;
              });
        });
  }

  /** A sync would add the column only if a new file had it. */
  private static void refuseMissingColumn(Plan plan) {
    if (!plan.missing().isEmpty()) {
      Column column = plan.missing().get(0);
      throw Errors.refused(
          "The table lacks the column \"%s\" (%s), which its files have. Add the column again, and then repair.",
          column.name(), column.type());
    }
  }

  @Override
  public TableState around(Changes changes, Supplier<TableState> write) {
    TableState unused = write.get();
    Checksum saved = ChecksumUpdate.savedOrUnverified(job, standing);
    Checksum.Sum actual = Integrity.sumOf(job, saved);
    boolean isScoped = job.spec().options().has(Option.SCOPE);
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

  /**
   * An earlier release left nothing to test the result with. The files must account for every row,
   * and since their order is a guess, they may only overwrite a row if the order does not matter.
   */
  private boolean agreesWithEarlierRelease(Changes changes) {
    boolean orderMatters =
        history.batches().size() > 1
            && plan.rules().hasUniqueKey()
            && !standing.options().has(Option.VERSION);
    return history.gone().isEmpty()
        && !(orderMatters && changes.writesRows())
        && job.foreseenTarget(plan, plan.rules(), List.of()).count(job.engine(), plan.rules())
            == replayedRows;
  }

  private void warnOfHistory() {
    if (plan.rules().keepsHistory()) {
      job.report()
          .warn(
              "Only the current rows were repaired. The files cannot tell whether older versions were edited too.");
    }
  }

  private TableState stateAfter(Changes changes, Checksum checksum) {
    TableMarks marks = new TableMarks(job.engine(), job.table());
    return standing
        .state()
        .withMark(
            marks
                .after(changes, plan.witness(plan.rules()).of(standing))
                .following(standing.state()))
        .withRows(ForeignWrites.countRows(job))
        .withChecksum(checksum);
  }

  private static LockstepException incomplete(FileHistory history, boolean hasChecksum) {
    List<String> gone = history.gone();
    if (gone.isEmpty() && !hasChecksum) {
      return Errors.refused(
          "The table differs from the files in the inbox and its archive. It was written without a checksum, which could show whether those are all of its files and in their order, so nothing was repaired. Undo any edits and repair again, or load the files into a new table. %s",
          Objections.ACCEPT);
    } else if (gone.isEmpty()) {
      return Errors.refused(
          "The files in the inbox and its archive do not make the rows that Lockstep wrote, so nothing was repaired. A file may have been overwritten or loaded with other options, or the table has rows from elsewhere. Restore the files or the options. %s",
          Objections.ACCEPT);
    }
    return Errors.refused(
        "Nothing was repaired, because the table was loaded from %s that neither the inbox nor an archive has now: %s%s. Put the files back, or name their folder with archive. %s",
        Words.count(gone.size(), "file"),
        String.join(", ", gone.subList(0, Math.min(MOST_NAMES, gone.size()))),
        gone.size() > MOST_NAMES ? ", …" : "",
        Objections.ACCEPT);
  }
}
