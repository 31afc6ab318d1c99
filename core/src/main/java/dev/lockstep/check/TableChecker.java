package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.Tally;
import dev.lockstep.state.Uncompared;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Report;
import dev.lockstep.sync.TableRun;
import dev.lockstep.text.Message;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks one table, heals it if asked, and reports the {@link Judgement}. Not thread-safe. */
final class TableChecker {
  private final TableRun run;
  private final Report report;
  private final @Nullable Duration window;
  private final Examination.Purpose purpose;
  private final List<SyncResult> heals = new ArrayList<>();

  private Instant startedAt;
  private @Nullable Examination last;
  private @Nullable Instant lastSync;
  private @Nullable Judgement judgement;
  private boolean hasHistory;
  private boolean hasHealed;

  TableChecker(TableRun run, @Nullable Duration window, Examination.Purpose purpose) {
    this.run = run;
    this.report = run.report();
    this.window = window;
    this.purpose = purpose;
    this.startedAt = report.peek(null).startedAt();
  }

  /** The result of a table that could not be compared. */
  static TableCheck error(Report report, LockstepException cause, long healed) {
    RunRecord run = report.peek(cause);
    return report.checked(
        new CheckRecord(
            run.table(),
            run.runId(),
            run.startedAt(),
            TableCheck.Verdict.ERROR,
            0,
            0,
            Tally.NONE,
            Uncompared.NONE,
            healed,
            0,
            null,
            run.seconds(),
            run.warningMessages(),
            run.errorMessage(),
            run.status() == SyncResult.Status.LOCKED),
        cause);
  }

  /** The heals that it did or was refused. */
  List<SyncResult> heals() {
    return heals;
  }

  /** Whether the destination was reached, and keeps a history of the table. */
  boolean hasHistory() {
    return hasHistory;
  }

  TableCheck check() {
    Optional<LockstepException> failure =
        run.attempt(table -> hasHistory = table.records().state().isPresent(), this::examine);
    long healed = heals.stream().mapToLong(SyncResult::deleted).sum();
    if (failure.isPresent()) {
      return error(report, failure.get(), healed);
    }
    Examination found = requireNonNull(last);
    RunRecord so = report.peek(null);
    return report.checked(
        new CheckRecord(
            so.table(),
            so.runId(),
            startedAt,
            requireNonNull(judgement).verdict(),
            found.compared().sourceRows(),
            found.compared().storedRows(),
            found.tally(),
            found.compared().uncompared(),
            healed,
            found.unloadedFiles().size(),
            lastSync,
            so.seconds(),
            so.warningMessages(),
            null,
            false),
        null);
  }

  private void examine(Job job) {
    hasHealed = false;
    Examination found = examine(job, purpose);
    if (hasHealed) {
      startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
      found = examine(job, Examination.Purpose.AFTER_HEAL);
    }
    last = found;
    lastSync = job.table().records().lastSync().orElse(null);
    found.intent().standing().takeover(job).ifPresent(cause -> NextSync.warnOfRefusal(job, cause));
    judgement = Judgement.of(job, found);
  }

  private Examination examine(Job job, Examination.Purpose aim) {
    Examination found = Examination.of(job, Examination.intent(job), run.connectors(), window, aim);
    boolean mayHeal = aim == Examination.Purpose.HEAL;
    if (InboxCheck.appliesTo(found)) {
      return new InboxCheck(job, run.connectors(), found, mayHeal ? this::heal : null).run();
    } else if (mayHeal) {
      heal(job, found, StateUpdate.NONE);
    }
    return found;
  }

  /** Deletes the orphans, if there are any. A refusal is the heal's failure, not the check's. */
  private void heal(Job job, Examination found, StateUpdate update) {
    if (!found.hasOrphansToHeal()) {
      return;
    }
    Report own = report.begin(SyncResult.Event.HEAL);
    try {
      long deleted = found.heal(job.reportingTo(own), update);
      heals.add(own.peek(null));
      report.warn(
          "Healed: deleted %s. history lists the keys.".formatted(Words.count(deleted, "orphan")));
      hasHealed = true;
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      SyncResult refused = own.peek(e);
      heals.add(refused);
      job.table().records().logFailure(refused);
      report.warn("Not healed: " + Message.of(e));
    }
  }
}
