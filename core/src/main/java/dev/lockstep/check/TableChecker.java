package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.Tally;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Report;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.TableRun;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks one table, heals it if asked, and gives the verdict. Not thread-safe. */
final class TableChecker {
  private static final Duration USUAL_MOST_LAG = Duration.ofHours(26);

  private final TableRun run;
  private final Report report;
  private final @Nullable Duration window;
  private final Examination.Purpose purpose;
  private final List<SyncResult> heals = new ArrayList<>();

  private Instant startedAt;
  private @Nullable Examination last;
  private @Nullable Instant lastSync;
  private boolean fails;
  private boolean hasHistory;

  TableChecker(TableRun run, @Nullable Duration window, Examination.Purpose purpose) {
    this.run = run;
    this.report = run.report();
    this.window = window;
    this.purpose = purpose;
    this.startedAt = report.peek(null).startedAt();
  }

  /** The result of a table that could not be compared. */
  static TableCheck error(Report report, LockstepException cause, long healed) {
    SyncResult run = report.peek(cause);
    return report.checked(
        new CheckRecord(
            run.table(),
            run.runId(),
            run.startedAt(),
            TableCheck.Verdict.ERROR,
            0,
            0,
            Tally.NONE,
            healed,
            0,
            null,
            run.seconds(),
            run.warnings(),
            run.error(),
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
    SyncResult so = report.peek(null);
    boolean waits = found.tally().pending() > 0 || !found.unloadedFiles().isEmpty();
    TableCheck.Verdict verdict =
        fails ? TableCheck.Verdict.FAIL : waits ? TableCheck.Verdict.WARN : TableCheck.Verdict.PASS;
    return report.checked(
        new CheckRecord(
            so.table(),
            so.runId(),
            startedAt,
            verdict,
            found.sourceRows(),
            found.storedRows(),
            found.tally(),
            healed,
            found.unloadedFiles().size(),
            lastSync,
            so.seconds(),
            so.warnings(),
            null,
            false),
        null);
  }

  private void examine(Job job) {
    Examination found = Examination.of(job, run.connectors(), window, purpose);
    if (purpose == Examination.Purpose.HEAL && found.hasOrphansToHeal() && heal(job, found)) {
      startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
      found = Examination.of(job, run.connectors(), window, Examination.Purpose.REPORT);
    }
    last = found;
    lastSync = job.table().records().lastSync().orElse(null);
    boolean broken = isBroken(job, found.intent().standing());
    boolean late = isLate(found);
    fails = broken || late || found.tally().lasting() > 0;
  }

  /** Says whether it was done. A refusal is the heal's failure, not the check's. */
  private boolean heal(Job job, Examination found) {
    Report own = report.begin(SyncResult.Event.HEAL);
    try {
      long deleted = found.heal(job.reportingTo(own));
      heals.add(own.peek(null));
      report.warn(
          "Healed: deleted %s. history lists the keys.".formatted(Words.count(deleted, "orphan")));
      return true;
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      SyncResult refused = own.peek(e);
      heals.add(refused);
      job.table().records().logFailure(refused);
      report.warn("Not healed: " + e.getMessage());
      return false;
    }
  }

  /** Only a table's loss tells that the rows of changes which are no longer to be had are gone. */
  private boolean isBroken(Job job, Standing standing) {
    standing.takeover(job).ifPresent(refusal -> NextSync.warnOfRefusal(job, refusal));
    if (standing.lost()) {
      report.warn("The destination table %s since the last run.".formatted(standing.loss()));
    } else if (standing.schema() == null) {
      report.warn("The destination has no such table. Run sync.");
    }
    return standing.schema() == null
        || (standing.changesOnly() && standing.lost() && !standing.filled());
  }

  private boolean isLate(Examination found) {
    List<Path> files = found.unloadedFiles();
    if (!files.isEmpty()) {
      report.warn(
          "No sync has loaded %s%s yet, such as %s."
              .formatted(
                  found.intent().source().origin().hasMore() ? "more than " : "",
                  Words.count(files.size(), "file"),
                  files.get(0)));
    }
    Options options = run.spec().options();
    Duration most = options.age(Option.MAX_LAG).orElse(USUAL_MOST_LAG);
    if ((found.tally().pending() == 0 && files.isEmpty())
        || (lastSync != null && lastSync.plus(most).isAfter(Instant.now()))) {
      return false;
    }
    report.warn(
        "Changes are pending, and %s max_lag (%s). Run sync, or see in history why it fails."
            .formatted(
                lastSync == null
                    ? "the history has no successful sync within"
                    : "the last successful sync, at "
                        + IsoTime.format(lastSync.truncatedTo(ChronoUnit.SECONDS))
                        + ", is older than",
                options.text(Option.MAX_LAG).orElse(USUAL_MOST_LAG.toHours() + "h")));
    return true;
  }
}
