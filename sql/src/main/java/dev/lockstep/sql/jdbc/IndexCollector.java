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

/**
 * Collects a table's indexes, one column at a time, into a {@link TableSchema}. Not thread-safe.
 */
public final class IndexCollector {
  private final Map<String, List<String>> unique = new LinkedHashMap<>();
  private final Set<String> leading = new HashSet<>();
  private final Set<String> seen = new HashSet<>();

  /** Adds a column of an index that is not partial. Add each index's columns in order. */
  public void add(String index, String column) {
    if (seen.add(index)) {
      leading.add(column);
    }
  }

  /** Adds a column of a unique index, like {@link #add}. */
  public void addUnique(String index, String column) {
    add(index, column);
    unique.computeIfAbsent(index, name -> new ArrayList<>()).add(column);
  }

  /** Returns the columns of each unique index, hidden ones too. */
  public List<List<String>> unique() {
    return List.copyOf(unique.values());
  }

  /** Builds the schema. Keys with a part that is not one of the columns are left out. */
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
