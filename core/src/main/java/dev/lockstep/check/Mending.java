package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.Difference;
import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Counts;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Rejects;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.Quarantine;
import dev.lockstep.sync.SourcePosition;
import dev.lockstep.sync.TableMarks;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Applies differences to a table, under its lock. They are looked up once more first, and compared
 * inside the commit, so that only what the source has just confirmed is deleted.
 */
record Mending(Job job, Intent intent, Comparison comparison, StateUpdate update) {
  private static final long USUAL_MOST_DELETES = 500;

  /** How many keys of each kind a result lists, and the history keeps. */
  private static final int MOST_LISTED = 10_000;

  /**
   * True for the orphans that a heal deletes. One that the next sync deletes too may go now, unless
   * it is a row's old self, which has no key to tell it by.
   */
  static String healable(Differences found) {
    String early = found.rules().hasUniqueKey() ? Action.isAny(Action.ABSENT) : "1 = 0";
    return "(%s AND (NOT %s OR %s))"
        .formatted(found.are(Difference.Kind.ORPHAN), Differences.PENDING, early);
  }

  /** Deletes the orphans among confirmed differences, and returns how many. */
  long heal(Differences confirmed) {
    String orphans = healable(confirmed);
    admit(confirmed, orphans);
    Supplier<Differences> lastLook = comparison.again(confirmed, orphans);
    SourcePosition position = SourcePosition.of(job);
    return commit(
            () -> {
              Differences found = lastLook.get();
              found.keep(orphans);
              admit(found, "1 = 1");
              return apply(found, Counts.NONE, false, position);
            })
        .deleted();
  }

  /** Mends all that a first look found. */
  void repair(Look look) {
    new Quarantine(job).keep(comparison.lastRejects(), plan().rules());
    Supplier<Differences> lastLook = comparison.again(look.differences(), "1 = 1");
    SourcePosition position = SourcePosition.of(job);
    commit(
        () -> {
          Differences found = repairable(lastLook.get());
          admit(found, "1 = 1");
          return apply(found, untouched(look, found), !comparison.isLimited(), position);
        });
  }

  /** Reports what {@link #repair} would do, and whether it would be refused. */
  void rehearse(Look look) {
    Differences found = repairable(comparison.again(look.differences(), "1 = 1").get());
    List<Difference> listed = list(found);
    Optional<LockstepException> refusal = refusal(found, "1 = 1");
    job.report()
        .committed(
            job.report().ifMended(changes(found).counts().plus(untouched(look, found)), listed));
    refusal.ifPresent(
        cause -> {
          throw cause;
        });
  }

  private Plan plan() {
    return intent.plan().orElseThrow();
  }

  /** The counts of the source rows that a repair does not write. */
  private Counts untouched(Look look, Differences found) {
    Rejects rejects = comparison.lastRejects();
    if (rejects.nulled() > 0) {
      new Quarantine(job).warn(rejects);
    }
    long skipped = look.differences().skipped();
    long written = found.count(Action.isAny(Action.INSERT, Action.UPDATE, Action.FILL));
    return new Counts(
        0,
        0,
        Math.max(0, look.sourceRows() - skipped - written),
        look.passedOver() + skipped,
        0,
        look.rejected().lasting(),
        rejects.nulled());
  }

  private Differences repairable(Differences found) {
    String duplicates = found.are(Difference.Kind.DUPLICATE);
    if (found.rules().changesOnly() && found.count(duplicates) > 0) {
      job.report()
          .warn(
              "Repeated keys stay: a source of changes cannot tell which row is right. Delete the others yourself.");
      found.keep("NOT " + duplicates);
    }
    return found;
  }

  /** A repair changes rows, never the table. */
  static void refuseUnfitTable(Intent intent) {
    Plan plan = intent.plan().orElseThrow();
    if (plan.stored() == null) {
      throw Errors.refused("The destination has no such table. Run sync, which creates it.");
    } else if (!plan.missing().isEmpty()) {
      throw Errors.refused(
          "The destination lacks the column \"%s\". Run sync, which adds it, and then repair.",
          plan.missing().get(0).name());
    }
  }

  private void admit(Differences found, String condition) {
    refusal(found, condition)
        .ifPresent(
            cause -> {
              throw cause;
            });
    job.table().arrange(plan().arrangement(), job.report()::warn);
  }

  private Optional<LockstepException> refusal(Differences found, String condition) {
    Optional<LockstepException> noEvidence =
        intent
            .secondLookGuard()
            .refusal(found.count(Action.isAny(Action.ABSENT, Action.DELETE) + " AND " + condition));
    if (noEvidence.isPresent()) {
      return noEvidence;
    }
    if (!found.rules().stored().equals(plan().rules().columns()) || !intent.keepsTombstones()) {
      return Optional.of(
          Errors.refused(
              "The table's types or its definition have yet to change. Run sync with --full-refresh first."));
    }
    long deletes =
        found.count(Action.isAny(Action.ABSENT, Action.DELETE, Action.EXTRA) + " AND " + condition);
    long most = found.rules().options().count(Option.MAX_DELETES).orElse(USUAL_MOST_DELETES);
    Optional<String> shrinkage = found.shrinkage(condition);
    if (deletes > most) {
      return Optional.of(
          Errors.refused(
              "%s would be deleted, more than max_deletes (%s), so none were. See them with \"repair --dry-run\"; if they are right, run again with --max-deletes %s%s.",
              Words.count(deletes, "row"),
              Words.number(most),
              deletes,
              shrinkage.isPresent() ? " --allow-shrink" : ""));
    }
    return shrinkage.map(objection -> Errors.refused("%s", objection));
  }

  private SyncResult commit(Supplier<Checkpoint> work) {
    job.report().progress("mending", 0, 0);
    RunRecord run = requireNonNull(job.commit(work).run());
    job.report().committed(run);
    return run;
  }

  private static List<Difference> list(Differences found) {
    found.blame();
    return Listing.of(found, MOST_LISTED).samples();
  }

  private Changes changes(Differences found) {
    MergeRules rules = plan().rules().searchingEverywhere();
    return found.mend(
        rules, job.target(job.table().relation(), requireNonNull(plan().stored()), rules));
  }

  /** The cursor and the ledger stay, so the next sync goes on as it would have. */
  private Checkpoint apply(
      Differences found, Counts untouched, boolean complete, SourcePosition position) {
    List<Difference> listed = list(found);
    Changes changes = changes(found);
    TableState state = update.around(changes, () -> write(changes, complete, position));
    return new Checkpoint(
        state, List.of(), job.report().ifMended(changes.counts().plus(untouched), listed));
  }

  private TableState write(Changes changes, boolean complete, SourcePosition position) {
    job.apply(intent.secondLookGuard(), changes);
    TableState state = intent.standing().state();
    TableState.Mark mark = state.mark();
    if (mark != null) {
      state =
          state
              .withMark(mark(mark, changes, complete))
              .withRows(ForeignWrites.countRows(job))
              .withLastRead(position.after(state.lastRead(), changes.writesRows()));
    }
    return state;
  }

  /** Mending a part of a damaged table must not make it pass for a whole one. */
  private TableState.Mark mark(TableState.Mark before, Changes changes, boolean complete) {
    if (intent.standing().lost() && !complete) {
      return TableState.Mark.lost(TableState.Mark.ROLLED_BACK);
    }
    TableMarks marks = new TableMarks(job.engine(), job.table());
    boolean holds =
        !intent.standing().lost()
            && before.filled()
            && marks.loss(before, plan().stored()).isEmpty();
    return holds ? before : marks.after(changes, plan().witness(plan().rules()));
  }
}
