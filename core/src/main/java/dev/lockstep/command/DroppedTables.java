package dev.lockstep.command;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Digest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Finds the tables that were synced through a wildcard and have since been dropped from the source.
 */
record DroppedTables(PipelineSpec spec, Connectors connectors) {
  /**
   * Returns the selected synced tables that are not in {@code listed} and are gone from their
   * source.
   */
  List<TableSpec> besides(List<TableSpec> listed) {
    Set<List<Object>> written = listed.stream().map(DroppedTables::location).collect(toSet());
    List<TableSpec> dropped = new ArrayList<>();
    new DestinationTables(spec, connectors)
        .selected().stream()
            .filter(table -> !written.contains(location(table)))
            .collect(groupingBy(TableSpec::source))
            .forEach(
                (endpoint, tables) -> {
                  try (Source source = connectors.source(endpoint, null)) {
                    Set<String> present = source.tables().stream().map(Digest::of).collect(toSet());
                    tables.stream()
                        .filter(table -> isLeftBehind(table, source.identity(), present))
                        .forEach(dropped::add);
                  }
                });
    dropped.sort(Comparator.comparing(TableSpec::name));
    return dropped;
  }

  private static List<Object> location(TableSpec table) {
    return List.of(table.destination(), table.destinationTable());
  }

  /**
   * Whether the table was synced from a table that this source has dropped. That rules out tables
   * that other pipelines write from another source, from a query, or from a table that still
   * exists.
   *
   * @param present digests of the names of the source's tables
   */
  private boolean isLeftBehind(TableSpec synced, String source, Set<String> present) {
    return new DestinationTables(spec, connectors)
        .visit(
            synced,
            (name, engine, table) -> {
              TableState state = table.stateStore().state().orElse(TableState.NONE);
              return source.equals(state.source())
                  && !state.definition().containsKey(Option.QUERY.toString())
                  && !present.contains(state.definition().get(Option.SOURCE_TABLE.toString()))
                  && table.schema().isPresent();
            });
  }
}
