package dev.lockstep.command.loop;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.command.status.StatusRecord;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Retention;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.RunRecord;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a loop remembers about one table, or about a wildcard that cannot be listed. Thread-safe.
 */
final class LoopTable {
  static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  /** Other processes run the checks, so they are read from the destination now and then. */
  private static final Duration REREAD_CHECKS = Duration.ofSeconds(30);

  /** How many runs and checks are remembered for the status page. */
  private static final int REMEMBERED = 30;

  private final TableSpec spec;
  private final Duration interval;
  private final TableRounds rounds;
  private StatusRecord status;
  private List<SyncResult> runs = List.of();
  private List<TableCheck> checks = List.of();
  private @Nullable Long readAt;
  private @Nullable SyncResult last;
  private boolean running;
  private int failures;
  private long retryAt;
  private long endedAt;

  LoopTable(TableSpec spec, Duration interval, Retention retention) {
    this.spec = spec;
    this.interval = interval;
    this.rounds = new TableRounds(spec.options().maxLag(), retention);
    this.status = StatusRecord.unknown(spec);
  }

  TableRounds rounds() {
    return rounds;
  }

  synchronized TableStatus status() {
    return status;
  }

  synchronized List<SyncResult> runs() {
    return runs;
  }

  synchronized List<TableCheck> checks() {
    return checks;
  }

  synchronized List<String> warnings() {
    return last == null ? List.of() : last.warnings();
  }

  synchronized boolean isRunning() {
    return running;
  }

  synchronized boolean isFailing() {
    return failures > 0;
  }

  /** Whether the table's last run succeeded, and ended after a {@link System#nanoTime}. */
  synchronized boolean hasSucceededSince(long nanos) {
    return last != null && failures == 0 && endedAt - nanos > 0;
  }

  /** Whether a failing table's pause is over. */
  synchronized boolean isRetryDue() {
    return !running && failures > 0 && System.nanoTime() - retryAt >= 0;
  }

  /** Whether a round should run the table. A round that is not for all tables only retries. */
  synchronized boolean isDue(boolean isRoundForAll) {
    return failures > 0 ? isRetryDue() : !running && (isRoundForAll || last == null);
  }

  /** Marks the table as running, and chooses its threads. */
  synchronized Executor start(Lanes lanes) {
    running = true;
    return last == null ? lanes.firstRuns() : failures > 0 ? lanes.failing() : lanes.healthy();
  }

  /** Puts off a retry that has to wait for another table, whose recovery will bring it forward. */
  synchronized void postponeRetry() {
    retryAt = System.nanoTime() + LONGEST_PAUSE.toNanos();
  }

  synchronized void retryNow() {
    retryAt = System.nanoTime();
  }

  synchronized boolean isReadDue() {
    return readAt == null || System.nanoTime() - readAt >= REREAD_CHECKS.toNanos();
  }

  /** Reads what earlier runs and other processes have recorded. */
  void read(DestinationTable table) {
    Long before;
    synchronized (this) {
      before = readAt;
    }
    StatusRecord stored =
        before == null ? StatusRecord.of(spec.name(), table).withLimitsOf(spec) : null;
    List<SyncResult> storedRuns = before == null ? table.stateStore().runs(REMEMBERED) : null;
    List<TableCheck> storedChecks = table.stateStore().checks(REMEMBERED);
    synchronized (this) {
      readAt = System.nanoTime();
      checks = storedChecks;
      runs = storedRuns == null ? runs : storedRuns;
      if (stored != null) {
        status = last == null ? stored : stored.after(last);
      }
      status = status.withLastCheck(storedChecks.isEmpty() ? null : storedChecks.get(0));
    }
  }

  /**
   * Records a result. After a failure the table pauses, twice as long each time. Only a failure
   * that may pass by itself is retried sooner than the interval.
   */
  synchronized void finished(SyncResult run, boolean isIdle, boolean mayPass) {
    running = false;
    last = run;
    endedAt = System.nanoTime();
    status = status.after(run);
    if (!isIdle) {
      runs =
          Stream.concat(Stream.of(RunRecord.redact(run)), runs.stream()).limit(REMEMBERED).toList();
    }
    failures = run.status() == SyncResult.Status.OK ? 0 : failures + 1;
    if (failures > 0) {
      long pause =
          Math.min(FIRST_PAUSE.toNanos() << Math.min(failures - 1, 10), LONGEST_PAUSE.toNanos());
      retryAt = System.nanoTime() + (mayPass ? pause : Math.max(pause, interval.toNanos()));
    }
  }
}
