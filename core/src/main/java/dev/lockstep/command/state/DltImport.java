package dev.lockstep.command.state;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.SyncListener;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.dlt.DltNames;
import dev.lockstep.dlt.DltState;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the cursor values that a pipeline's tables import from dlt's state. Not thread-safe. */
public final class DltImport {
  private final String pipeline;
  private final SyncListener listener;
  private final Map<Endpoint, DltState> states = new HashMap<>();

  public DltImport(String pipeline, SyncListener listener) {
    this.pipeline = pipeline;
    this.listener = listener;
  }

  private DltState state(TableSpec table, Destination destination) {
    return states.computeIfAbsent(
        table.destination(), endpoint -> DltState.read(destination, pipeline));
  }

  /** Returns the names to match a wildcard against: dlt's resources that have a cursor. */
  public List<String> resources(TableSpec wildcard, Destination destination) {
    return state(wildcard, destination).cursors().stream()
        .map(DltState.Cursor::resource)
        .distinct()
        .toList();
  }

  /**
   * Returns dlt's cursor value for a table. Returns empty, with a warning, if there is none to
   * import.
   */
  public Optional<String> cursor(TableSpec table, Destination destination) {
    Set<String> names =
        Stream.of(table.name(), table.sourceTable(), table.destinationTable())
            .map(DltNames::snakeCase)
            .collect(toSet());
    List<DltState.Cursor> ofTable =
        state(table, destination).cursors().stream()
            .filter(cursor -> names.contains(DltNames.snakeCase(cursor.resource())))
            .toList();
    DestinationTable stored = destination.table(table.destinationTable());
    if (ofTable.isEmpty()) {
      return warnNoCursor(table, "dlt has no cursor for it");
    } else if (stored.schema().isEmpty()) {
      throw Errors.refused(
          "%s: The destination has no table \"%s\", the name that destination_table and naming give. Set destination_table to the table that dlt loaded, which it calls \"%s\" by default.",
          table.name(), table.destinationTable(), DltNames.snakeCase(ofTable.get(0).resource()));
    } else if (stored.stateStore().state().filter(state -> state.strategy() != null).isPresent()) {
      listener.warning(
          table.name(), "Lockstep has synced it already, so dlt's cursor was not imported.");
      return Optional.empty();
    }
    if (!destination.engine().exists(stored.someRows() + " AS target", "1 = 1")) {
      return warnNoCursor(table, "the table is empty");
    }
    List<String> wanted = Sql.each(table.options().list(Option.CURSOR), DltNames::snakeCase);
    List<DltState.Cursor> matching =
        ofTable.stream()
            .filter(
                cursor ->
                    wanted.isEmpty() || wanted.get(0).equals(DltNames.snakeCase(cursor.column())))
            .toList();
    if (matching.size() != 1) {
      throw Errors.refused(
          "%s: dlt followed %s, and a saved cursor is valid only for the column it came"
              + " from. Set cursor to %s, or leave the table out with --exclude.",
          table.name(),
          Sql.list(ofTable, cursor -> "\"" + cursor.column() + "\""),
          ofTable.size() == 1 ? "that" : "one of them");
    }
    DltState.Cursor cursor = matching.get(0);
    if (cursor.value() == null) {
      return warnNoCursor(table, "dlt's cursor has no value yet");
    } else if (wanted.isEmpty()) {
      listener.warning(
          table.name(),
          "dlt followed \"%1$s\". Sync it with cursor: %1$s.".formatted(cursor.column()));
    }
    return Optional.of(cursor.value());
  }

  private Optional<String> warnNoCursor(TableSpec table, String reason) {
    listener.warning(table.name(), "Its first sync compares every row: " + reason + ".");
    return Optional.empty();
  }
}
