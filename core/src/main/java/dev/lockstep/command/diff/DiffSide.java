package dev.lockstep.command.diff;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of the two tables of a diff. Both are opened as sources, and so are only ever read.
 *
 * @param role "source" or "destination"
 * @param conditions the conditions that select its rows, in its own SQL
 */
record DiffSide(String role, SourceEngine engine, SourceTable table, List<String> conditions) {
  List<Column> columns() {
    return table.schema().columns();
  }

  DiffSide where(List<String> more) {
    return new DiffSide(
        role, engine, table, Stream.concat(conditions.stream(), more.stream()).toList());
  }

  /** Returns a query over the selected rows. */
  String select(String list) {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(
            list,
            engine.dialect().aliased(table.relation(), "source", columns()),
            Sql.all(conditions));
  }

  /** Whether constraints keep these columns unique and not NULL. */
  boolean provesKey(List<Column> key) {
    return Columns.areNeverNull(key) && table.schema().provesUnique(Columns.names(key));
  }

  /** Whether reading the rows again is cheap. A user's condition may depend on the current time. */
  boolean isRepeatable() {
    return conditions.isEmpty() && (table.files().isCheap() || table.files().paths().isEmpty());
  }
}
