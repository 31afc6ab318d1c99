package dev.lockstep.command.status;

import static dev.lockstep.command.DestinationTables.existing;

import dev.lockstep.CaptureStatus;
import dev.lockstep.RowReceiver;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableSnapshot;
import dev.lockstep.TableStatus;
import dev.lockstep.command.DestinationTables;
import dev.lockstep.command.DestinationTables.Visit;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.StateStore;
import dev.lockstep.connector.capture.Backlog;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.run.RunSettings;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.CaptureRecord;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.types.TableSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The commands that look at a destination without reading a source. */
public final class StatusQueries {
  private record Status(
      @Override String table,
      @Override @Nullable String strategy,
      @Override @Nullable String cursor,
      @Override @Nullable CaptureStatus capture,
      @Override long loadedRows,
      @Override @Nullable SyncResult lastRun,
      @Override @Nullable Instant lastSync,
      @Override @Nullable TableCheck lastCheck)
      implements TableStatus {}

  private record Snapshot(
      @Override String table,
      @Override String id,
      @Override Instant committedAt,
      @Override String operation,
      @Override @Nullable String runId)
      implements TableSnapshot {}

  private final PipelineSpec spec;
  private final RunSettings settings;

  public StatusQueries(PipelineSpec spec, RunSettings settings) {
    this.spec = spec;
    this.settings = settings;
  }

  public List<TableStatus> status() {
    try (Connectors connectors = new Connectors(settings.memory(), spec.storage())) {
      DestinationTables tables = new DestinationTables(spec, connectors);
      Backlogs backlogs = new Backlogs(connectors);
      return tables.selected().stream()
          .map(
              each ->
                  tables.visit(
                      each,
                      (name, engine, table) ->
                          statusOf(name, table, position -> backlogs.of(each, position))))
          .toList();
    }
  }

  public List<SyncResult> history(int limit) {
    return newestFirst(
        limit, SyncResult::startedAt, (name, engine, table) -> table.stateStore().runs(limit));
  }

  public List<TableCheck> checks(int limit) {
    return newestFirst(
        limit, TableCheck::startedAt, (name, engine, table) -> table.stateStore().checks(limit));
  }

  public List<TableSnapshot> snapshots(int limit) {
    return newestFirst(
        limit,
        TableSnapshot::committedAt,
        (name, engine, table) ->
            table.snapshots().stream()
                .flatMap(snapshots -> snapshots.list(limit).stream())
                .<TableSnapshot>map(
                    entry ->
                        new Snapshot(
                            name,
                            entry.id(),
                            entry.committedAt(),
                            entry.operation(),
                            entry.runId()))
                .toList());
  }

  private <T> List<T> newestFirst(int limit, Function<T, Instant> time, Visit<List<T>> list) {
    if (limit < 1) {
      throw Errors.usage("The limit must be 1 or more.");
    }
    return readEach(list).stream()
        .flatMap(List::stream)
        .sorted(Comparator.comparing(time).reversed())
        .toList();
  }

  /** Sends the rows that the table has now, or had at a snapshot id or a time. */
  public void show(Optional<String> asOf, long limit, RowReceiver receiver) {
    if (limit < 0) {
      throw Errors.usage("The limit cannot be negative.");
    }
    Optional<SnapshotSelector> past = asOf.map(SnapshotSelector::new);
    try (Connectors connectors = new Connectors(settings.memory(), spec.storage())) {
      DestinationTables tables = new DestinationTables(spec, connectors);
      tables.visit(
          tables.only(),
          (name, engine, table) -> {
            TableSchema schema = existing(name, table);
            SourceTable rows =
                past.isPresent()
                    ? past.get().read(name, table)
                    : SourceTable.of(table.relation(), schema);
            return RowStreamer.send(name, engine, rows.relation(), rows.schema(), limit, receiver);
          });
    }
  }

  public static TableStatus statusOf(String name, DestinationTable table) {
    return statusOf(name, table, position -> Backlog.UNKNOWN);
  }

  private static TableStatus statusOf(
      String name, DestinationTable table, Function<CapturePosition, Backlog> backlog) {
    TableState state = table.stateStore().state().orElse(TableState.NONE);
    StateStore stateStore = table.stateStore();
    Set<SyncResult.Event> syncs = Set.of(SyncResult.Event.SYNC, SyncResult.Event.RELOAD);
    Optional<Instant> lastSync = stateStore.lastSync();
    CapturePosition position = state.capturePosition();
    return new Status(
        name,
        state.strategy() == null ? null : state.strategy().toString(),
        state.cursor(),
        position == null ? null : captureOf(position, lastSync, backlog.apply(position)),
        state.load() == null ? 0 : state.load().rows(),
        stateStore.lastRun(run -> syncs.contains(run.event())).orElse(null),
        lastSync.orElse(null),
        stateStore.checks(1).stream().findFirst().orElse(null));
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

  private <T> List<T> readEach(Visit<T> work) {
    try (Connectors connectors = new Connectors(settings.memory(), spec.storage())) {
      return new DestinationTables(spec, connectors).visitEach(work);
    }
  }
}
