package dev.lockstep.sync;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.RowReceiver;
import dev.lockstep.SyncResult;
import dev.lockstep.TableStatus;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableSelection;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.CursorValue;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commands that look at a destination, or change its state, without reading a source. */
public final class Records {
  private record Status(
      @Override String table,
      @Override @Nullable String strategy,
      @Override @Nullable String cursor,
      @Override long loadedRows,
      @Override @Nullable SyncResult lastRun)
      implements TableStatus {}

  /** Work on one table of an open destination. */
  private interface Visit<T> {
    T visit(String name, Engine engine, DestinationTable table);
  }

  private final PipelineSpec spec;
  private final RunSettings settings;

  public Records(PipelineSpec spec, RunSettings settings) {
    this.spec =
        spec.entries().isEmpty() && spec.included().isEmpty() ? spec.including(List.of("*")) : spec;
    this.settings = settings;
  }

  public List<TableStatus> status() {
    return readEach((name, engine, table) -> statusOf(name, table));
  }

  public List<SyncResult> history(int limit) {
    if (limit < 1) {
      throw Errors.usage("The limit must be 1 or more.");
    }
    return readEach((name, engine, table) -> table.records().runs(limit)).stream()
        .flatMap(List::stream)
        .sorted(Comparator.comparing(SyncResult::startedAt).reversed())
        .toList();
  }

  public void show(long limit, RowReceiver receiver) {
    if (limit < 0) {
      throw Errors.usage("The limit cannot be negative.");
    }
    try (Connectors connectors = new Connectors(settings.memory())) {
      visit(
          connectors,
          only(connectors),
          (name, engine, table) ->
              TableRows.send(
                  name, engine, table.relation(), existing(name, table), limit, receiver));
    }
  }

  public TableStatus setCursor(String value) {
    return change(
        (name, engine, table) -> {
          existing(name, table);
          TableState state = table.records().state().orElse(TableState.NONE);
          String cursor = checked(value, state.cursor()).toString();
          table.commit(
              () -> {
                table.hidden().drop();
                TableState.Mark mark =
                    new TableMarks(engine, table).anyRow(TableMarks.Witness.NONE);
                return Checkpoint.of(state.withCursor(cursor, mark));
              });
          return statusOf(name, table);
        });
  }

  public TableStatus reset() {
    return change(
        (name, engine, table) -> {
          Optional<TableState> state = table.records().state();
          if (state.isEmpty()) {
            existing(name, table);
            return statusOf(name, table);
          }
          table.commit(
              () -> {
                table.hidden().drop();
                table.forgetTombstones();
                table.records().forgetFiles();
                return Checkpoint.of(state.get().reset());
              });
          return statusOf(name, table);
        });
  }

  private static CursorValue checked(String value, @Nullable String saved) {
    Optional<Kind> kind =
        Optional.ofNullable(saved).flatMap(CursorValue::parse).map(CursorValue::kind);
    Optional<CursorValue> parsed =
        kind.isPresent() ? CursorValue.parse(value, kind.get()) : CursorValue.parse(value);
    if (parsed.isEmpty()) {
      throw Errors.usage(
          "\"%s\" is not a value of the cursor. Write it like %s.",
          value, requireNonNullElse(saved, "2026-05-19T14:00:00, 2026-05-19 or 42"));
    }
    if (parsed.get() instanceof CursorValue.Moment moment
        && moment
            .time()
            .isAfter(LocalDateTime.now(ZoneOffset.UTC).plus(CursorSurvey.ZONE_SPREAD))) {
      throw Errors.usage(
          "%s is in the future, so changes would be missed. Give a past time.", value);
    }
    return parsed.get();
  }

  private static TableSchema existing(String name, DestinationTable table) {
    return table
        .schema()
        .orElseThrow(
            () ->
                Errors.refused(
                    "%s: The destination has no such table. Sync it first; initial_value says where"
                        + " a first load starts.",
                    name));
  }

  private static TableStatus statusOf(String name, DestinationTable table) {
    TableState state = table.records().state().orElse(TableState.NONE);
    List<SyncResult> runs = table.records().runs(1);
    return new Status(
        name,
        state.strategy() == null ? null : state.strategy().toString(),
        state.cursor(),
        state.load() == null ? 0 : state.load().rows(),
        runs.isEmpty() ? null : runs.get(0));
  }

  private <T> List<T> readEach(Visit<T> work) {
    try (Connectors connectors = new Connectors(settings.memory())) {
      return selected(connectors).stream().map(table -> visit(connectors, table, work)).toList();
    }
  }

  private TableStatus change(Visit<TableStatus> work) {
    try (Connectors connectors = new Connectors(settings.memory())) {
      spec.declared().forEach(table -> connectors.willWrite(table.destination()));
      return visit(
          connectors,
          only(connectors),
          (name, engine, table) -> {
            table.lock();
            return work.visit(name, engine, table);
          });
    }
  }

  private static <T> T visit(Connectors connectors, TableSpec table, Visit<T> work) {
    try (Destination destination = connectors.destination(table.destination())) {
      return work.visit(
          table.name(), destination.engine(), destination.table(table.destinationTable()));
    }
  }

  /** A wildcard stands for the tables that have been synced under it. */
  private List<TableSpec> selected(Connectors connectors) {
    return TableSelection.select(
        spec,
        wildcard -> {
          try (Destination destination = connectors.destination(wildcard.destination())) {
            return destination.syncedTables().stream()
                .flatMap(stored -> wildcard.nameOf(stored).stream())
                .toList();
          }
        });
  }

  private TableSpec only(Connectors connectors) {
    List<TableSpec> tables = selected(connectors);
    if (tables.size() != 1) {
      throw Errors.usage(
          "This command acts on one table; name it with --table. %s",
          Words.suggest("", Sql.each(tables, TableSpec::name)));
    }
    return tables.get(0);
  }
}
