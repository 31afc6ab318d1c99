package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncListener;
import dev.lockstep.SyncResult;
import dev.lockstep.merge.Counts;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.state.RunRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one table's run has to tell, gathered over its attempts. Not thread-safe. */
final class Report {
  private final String table;
  private final String runId;
  private final SyncListener listener;
  private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
  private final long startNanos = System.nanoTime();
  private final Set<String> warnings = new LinkedHashSet<>();
  private @Nullable Strategy strategy;
  private @Nullable String cursor;
  private Counts committed = Counts.NONE;
  private long hiddenRows;

  Report(String table, String runId, SyncListener listener) {
    this.table = table;
    this.runId = runId;
    this.listener = listener;
  }

  void warn(String message) {
    if (warnings.add(message)) {
      listener.warning(table, message);
    }
  }

  void progress(String step, long rows, long expectedRows) {
    listener.progress(table, step, rows, expectedRows);
  }

  void starting(Strategy chosen, @Nullable String savedCursor) {
    strategy = chosen;
    cursor = savedCursor;
  }

  /** Notes that a chunk of a first load was committed. */
  void hidden(long rows) {
    hiddenRows += rows;
  }

  long hiddenRows() {
    return hiddenRows;
  }

  /** Notes what a commit made durable. */
  void committed(RunRecord run) {
    committed = run.counts();
    cursor = run.cursor();
  }

  /** The result as it will be once a commit with these counts has succeeded. */
  RunRecord ifCommitted(Counts counts, @Nullable String savedCursor) {
    return result(SyncResult.Status.OK, committed.plus(counts), savedCursor, null);
  }

  SyncResult succeeded() {
    SyncResult result = ifCommitted(Counts.NONE, cursor);
    listener.finished(result);
    return result;
  }

  SyncResult failed(LockstepException cause) {
    boolean locked = cause.kind() == LockstepException.Kind.LOCKED;
    SyncResult.Status status = locked ? SyncResult.Status.LOCKED : SyncResult.Status.FAILED;
    SyncResult result = result(status, committed, cursor, table + ": " + cause.getMessage());
    listener.failure(table, cause);
    listener.finished(result);
    return result;
  }

  private RunRecord result(
      SyncResult.Status status, Counts counts, @Nullable String saved, @Nullable String error) {
    return new RunRecord(
        SyncResult.Event.SYNC,
        table,
        runId,
        startedAt,
        status,
        strategy == null ? null : strategy.toString(),
        counts,
        List.of(),
        saved,
        (System.nanoTime() - startNanos) / 1e9,
        List.copyOf(warnings),
        error);
  }
}
