package dev.lockstep.command;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Glob;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableSelection;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.run.TableLocator;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Finds a pipeline's tables in their destinations, for commands that read no source. */
public record DestinationTables(PipelineSpec spec, Connectors connectors) {
  /** Work on one table of an open destination. */
  public interface Visit<T> {
    T visit(String name, MergeEngine engine, DestinationTable table);
  }

  public DestinationTables {
    spec = spec.orAllTables();
  }

  /** Returns the table's schema, and throws if the table does not exist. */
  public static TableSchema existing(String name, DestinationTable table) {
    return table
        .schema()
        .orElseThrow(
            () ->
                Errors.refused(
                    "%s: The destination has no such table. Sync it first. To choose"
                        + " where the first load starts, set initial_value.",
                    name));
  }

  public <T> T open(TableSpec table, BiFunction<TableSpec, Destination, T> work) {
    try (Destination destination = connectors.destination(table.destination())) {
      return work.apply(
          new TableLocator(destination, DltDataset.of(destination, connectors)).locate(table),
          destination);
    }
  }

  public <T> T visit(TableSpec table, Visit<T> work) {
    return open(
        table,
        (located, destination) ->
            work.visit(
                table.name(), destination.engine(), destination.table(located.destinationTable())));
  }

  public <T> List<T> visitEach(Visit<T> work) {
    return selected().stream().map(table -> visit(table, work)).toList();
  }

  /**
   * Returns the selected tables. A wildcard expands to the matching tables that have been synced.
   */
  public List<TableSpec> selected() {
    return TableSelection.select(spec, wildcard -> open(wildcard, this::syncedUnder));
  }

  private List<String> syncedUnder(TableSpec wildcard, Destination destination) {
    DltDataset dlt = DltDataset.of(destination, connectors);
    return destination.syncedTables().stream()
        .filter(stored -> !isNamed(stored, wildcard.destination()))
        .flatMap(stored -> dlt.nameOf(wildcard, stored).stream())
        .toList();
  }

  /** Whether an explicitly named entry of the pipeline writes this destination table. */
  private boolean isNamed(String stored, Endpoint destination) {
    return spec.declared().stream()
        .anyMatch(
            entry ->
                !Glob.isPattern(entry.name())
                    && Stream.concat(Stream.of(entry), entry.withoutSchema().stream())
                        .anyMatch(named -> named.destinationTable().equals(stored))
                    && entry.destination().equals(destination));
  }

  public TableSpec only() {
    List<TableSpec> tables = selected();
    if (tables.size() != 1) {
      throw Errors.usage(
          "This command acts on one table; name it with --table. %s",
          Words.suggest("", Sql.each(tables, TableSpec::name)));
    }
    return tables.get(0);
  }
}
