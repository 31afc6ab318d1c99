package dev.lockstep.command.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.command.check.compare.NextSync;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.run.TableContext;
import dev.lockstep.run.TableRun;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.Uncompared;
import dev.lockstep.text.Message;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks one table, heals it if asked, and reports the {@link VerdictDecision}. Not thread-safe.
 */
final class TableChecker {
  private final TableRun run;
  private final RunRecorder recorder;
  private final @Nullable Duration window;
  private final CheckRun.Purpose purpose;
  private final List<SyncResult> heals = new ArrayList<>();

  private Instant startedAt;
  private @Nullable CheckRun last;
  private @Nullable Instant lastSync;
  private @Nullable VerdictDecision decision;
  private boolean hasHistory;
  private boolean hasHealed;

  TableChecker(TableRun run, @Nullable Duration window, CheckRun.Purpose purpose) {
    this.run = run;
    this.recorder = run.recorder();
    this.window = window;
    this.purpose = purpose;
    this.startedAt = recorder.currentResult(null).startedAt();
  }

  /** The result of a table that could not be compared. */
  static TableCheck error(RunRecorder recorder, LockstepException cause, long healed) {
    RunRecord run = recorder.currentResult(cause);
    return recorder.checked(
        new CheckRecord(
            run.table(),
            run.runId(),
            run.startedAt(),
            TableCheck.Verdict.ERROR,
            0,
            0,
            DifferenceCounts.NONE,
            Uncompared.NONE,
            healed,
            0,
            null,
            run.seconds(),
            run.messages(),
            run.status() == SyncResult.Status.LOCKED),
        cause);
  }

  /** Returns the results of its heals, including refused ones. */
  List<SyncResult> heals() {
    return heals;
  }

  /** Whether the destination was reached, and keeps a history of the table. */
  boolean hasHistory() {
    return hasHistory;
  }

  TableCheck check() {
    Optional<LockstepException> failure =
        run.attempt(table -> hasHistory = table.stateStore().state().isPresent(), this::examine);
    long healed = heals.stream().mapToLong(SyncResult::deleted).sum();
    if (failure.isPresent()) {
      return error(recorder, failure.get(), healed);
    }
    CheckRun found = requireNonNull(last);
    RunRecord result = recorder.currentResult(null);
    return recorder.checked(
        new CheckRecord(
            result.table(),
            result.runId(),
            startedAt,
            requireNonNull(decision).verdict(),
            found.compared().sourceRows(),
            found.compared().storedRows(),
            found.differenceCounts(),
            found.compared().uncompared(),
            healed,
            found.unloadedFiles().size(),
            lastSync,
            result.seconds(),
            result.messages(),
            false),
        null);
  }

  private void examine(TableContext context) {
    hasHealed = false;
    CheckRun found = examine(context, purpose);
    if (hasHealed) {
      startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
      found = examine(context, CheckRun.Purpose.AFTER_HEAL);
    }
    last = found;
    lastSync = context.table().stateStore().lastSync().orElse(null);
    found
        .planner()
        .status()
        .writeRefusal(context)
        .ifPresent(cause -> NextSync.warnOfRefusal(context, cause));
    decision = VerdictDecision.of(context, found);
  }

  private CheckRun examine(TableContext context, CheckRun.Purpose runPurpose) {
    CheckRun found =
        CheckRun.run(context, CheckRun.planner(context), run.connectors(), window, runPurpose);
    boolean mayHeal = runPurpose == CheckRun.Purpose.HEAL;
    if (InboxCheck.appliesTo(found)) {
      return new InboxCheck(context, run.connectors(), found, mayHeal ? this::heal : null).run();
    } else if (mayHeal) {
      heal(context, found, StateUpdate.NONE);
    }
    return found;
  }

  /**
   * Deletes the orphans, if there are any. If that is refused, the heal fails but the check goes
   * on.
   */
  private void heal(TableContext context, CheckRun found, StateUpdate update) {
    if (!found.hasOrphansToHeal()) {
      return;
    }
    RunRecorder healRecorder = recorder.forEvent(SyncResult.Event.HEAL);
    try {
      long deleted = found.heal(context.withRecorder(healRecorder), update);
      heals.add(healRecorder.currentResult(null));
      recorder.warn(
          "Healed: deleted %s. history lists the keys.".formatted(Words.count(deleted, "orphan")));
      hasHealed = true;
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      SyncResult refused = healRecorder.currentResult(e);
      heals.add(refused);
      context.table().stateStore().logFailure(refused);
      recorder.warn("Not healed: " + Message.of(e));
    }
  }
}
