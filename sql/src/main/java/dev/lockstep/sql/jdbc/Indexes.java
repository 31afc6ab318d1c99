package dev.lockstep.sql.jdbc;

import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers a table's indexes from their columns. Not thread-safe. */
public final class Indexes {
  private final Map<String, List<String>> unique = new LinkedHashMap<>();
  private final Set<String> leading = new HashSet<>();
  private final Set<String> seen = new HashSet<>();

  /** Notes a column of an index over all rows; an index's columns come in their order. */
  public void add(String index, String column) {
    if (seen.add(index)) {
      leading.add(column);
    }
  }

  /** The same for a unique index. */
  public void addUnique(String index, String column) {
    add(index, column);
    unique.computeIfAbsent(index, name -> new ArrayList<>()).add(column);
  }

  /** The table, without the keys that have a part which is none of its columns. */
  public TableSchema of(List<Column> columns, List<String> primaryKey, long estimatedRows) {
    Set<String> names = Set.copyOf(Columns.names(columns));
    return new TableSchema(
        columns,
        names.containsAll(primaryKey) ? primaryKey : List.of(),
        unique.values().stream().filter(names::containsAll).distinct().toList(),
        Set.copyOf(leading),
        estimatedRows);
  }
}
