package dev.lockstep.command.status;

import static dev.lockstep.command.DestinationTables.existing;

import dev.lockstep.RowReceiver;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableSnapshot;
import dev.lockstep.TableStatus;
import dev.lockstep.command.DestinationTables;
import dev.lockstep.command.DestinationTables.Visit;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.run.RunSettings;
import dev.lockstep.text.Errors;
import dev.lockstep.types.TableSchema;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The commands that look at a destination without reading a source. */
public final class StatusQueries {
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
      BacklogProbe backlogs = new BacklogProbe(connectors);
      return tables.selected().stream()
          .<TableStatus>map(
              each ->
                  tables.visit(
                      each,
                      (name, engine, table) ->
                          StatusRecord.of(name, table, position -> backlogs.of(each, position))
                              .withLimitsOf(each)))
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

  private <T> List<T> readEach(Visit<T> work) {
    try (Connectors connectors = new Connectors(settings.memory(), spec.storage())) {
      return new DestinationTables(spec, connectors).visitEach(work);
    }
  }
}
