package dev.lockstep.command.status;

import dev.lockstep.CaptureStatus;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.StateStore;
import dev.lockstep.connector.capture.Backlog;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.CaptureRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table's status, as its destination records it or as a loop has seen it since. */
public record StatusRecord(
    @Override String table,
    @Override @Nullable String strategy,
    @Override @Nullable String cursor,
    @Override @Nullable CaptureStatus capture,
    @Override long loadedRows,
    @Override @Nullable SyncResult lastRun,
    @Override @Nullable Instant lastSync,
    @Override Duration maxLag,
    @Override @Nullable TableCheck lastCheck)
    implements TableStatus {

  /** Reads the destination only. The result has the default {@code max_lag}. */
  public static StatusRecord of(String name, DestinationTable table) {
    return of(name, table, position -> Backlog.UNKNOWN);
  }

  static StatusRecord of(
      String name, DestinationTable table, Function<CapturePosition, Backlog> backlog) {
    StateStore store = table.stateStore();
    TableState state = store.state().orElse(TableState.NONE);
    Optional<Instant> lastSync = store.lastSync();
    CapturePosition position = state.capturePosition();
    return new StatusRecord(
        name,
        state.strategy() == null ? null : state.strategy().toString(),
        state.cursor(),
        position == null ? null : captureOf(position, lastSync, backlog.apply(position)),
        state.load() == null ? 0 : state.load().rows(),
        store.lastRun(run -> RunRecord.SYNCS.contains(run.event())).orElse(null),
        lastSync.orElse(null),
        Options.NONE.maxLag(),
        store.checks(1).stream().findFirst().orElse(null));
  }

  private static CaptureStatus captureOf(
      CapturePosition position, Optional<Instant> lastSync, Backlog backlog) {
    return CaptureRecord.of(
        position,
        lastSync
            .map(time -> Duration.between(time, Instant.now()).toMillis() / 1000.0)
            .orElse(null),
        backlog.behindBytes(),
        backlog.retainedBytes());
  }

  /** The status of a table whose destination has not been read. */
  public static StatusRecord unknown(TableSpec spec) {
    return new StatusRecord(
        spec.name(), null, null, null, 0, null, null, spec.options().maxLag(), null);
  }

  /** Returns the status after one more sync. */
  public StatusRecord after(SyncResult run) {
    boolean ok = run.status() == SyncResult.Status.OK;
    return new StatusRecord(
        table,
        ok ? run.strategy() : strategy,
        ok ? run.cursor() : cursor,
        ok || run.capture() != null ? run.capture() : capture,
        ok ? 0 : loadedRows,
        RunRecord.redact(run),
        ok && run.event() == SyncResult.Event.SYNC ? run.startedAt() : lastSync,
        maxLag,
        lastCheck);
  }

  public StatusRecord withLastCheck(@Nullable TableCheck check) {
    return new StatusRecord(
        table, strategy, cursor, capture, loadedRows, lastRun, lastSync, maxLag, check);
  }

  public StatusRecord withLimitsOf(TableSpec spec) {
    return new StatusRecord(
        table,
        strategy,
        cursor,
        capture,
        loadedRows,
        lastRun,
        lastSync,
        spec.options().maxLag(),
        lastCheck);
  }
}
