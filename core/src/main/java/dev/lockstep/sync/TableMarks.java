package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a table as the one that its state describes. A table restored from an older copy lacks
 * the witness: the key and cursor of one row that the last change wrote.
 */
record TableMarks(Engine engine, DestinationTable table) {
  /** What has happened to the table since it was marked, if anything has. */
  Optional<String> loss(TableState.@Nullable Mark mark, @Nullable TableSchema schema) {
    if (mark == null) {
      return Optional.empty();
    } else if (schema == null) {
      return Optional.of("was dropped");
    } else if (mark.filled() && !holds(mark.witness(), schema.columns())) {
      return Optional.of(
          isFilled() ? "was rolled back or edited by another program" : "was emptied");
    } else if (!mark.incarnation().equals(table.incarnation())) {
      return Optional.of("was recreated or rewritten");
    }
    return Optional.empty();
  }

  boolean isFilled() {
    return engine.exists(table.relation(), "1 = 1");
  }

  /** Marks the table by a row that the changes wrote; failing that, by any row. */
  TableState.Mark after(Changes changes, List<Column> columns) {
    String written = Action.isAny(Action.INSERT, Action.UPDATE);
    return witness(changes.relation(), columns, " WHERE " + written)
        .filter(witness -> holds(witness, columns))
        .map(witness -> new TableState.Mark(table.incarnation(), true, witness))
        .orElseGet(() -> anyRow(columns));
  }

  TableState.Mark anyRow(List<Column> columns) {
    Optional<Map<String, String>> witness = witness(table.relation(), columns, "");
    return new TableState.Mark(table.incarnation(), witness.isPresent(), witness.orElse(Map.of()));
  }

  private Optional<Map<String, String>> witness(String from, List<Column> columns, String filter) {
    Dialect dialect = engine.dialect();
    List<String> list = Sql.each(columns, column -> dialect.asText(dialect.quote(column)));
    list.add("1");
    List<Row> rows =
        engine.query("SELECT " + String.join(", ", list) + " FROM " + from + filter + " LIMIT 1");
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String value = rows.get(0).textOrNull(i);
      if (value != null
          && value.indexOf('\0') < 0
          && !columns.get(i).type().kind().hasLooseEquality()) {
        values.put(columns.get(i).name(), value);
      }
    }
    return Optional.of(values);
  }

  private boolean holds(Map<String, String> witness, List<Column> columns) {
    Dialect dialect = engine.dialect();
    List<String> conditions = new ArrayList<>();
    for (Map.Entry<String, String> value : witness.entrySet()) {
      Optional<Column> column = Columns.find(columns, value.getKey());
      if (column.isEmpty()) {
        return false;
      }
      conditions.add(
          dialect.quote(column.get())
              + " = "
              + column.get().type().cast(dialect.literal(value.getValue())));
    }
    try {
      return engine.exists(table.relation(), Sql.all(conditions));
    } catch (LockstepException e) {
      // The column has another type now, which cannot hold the witness.
      if (e.kind() == LockstepException.Kind.REFUSED) {
        return false;
      }
      throw e;
    }
  }
}
