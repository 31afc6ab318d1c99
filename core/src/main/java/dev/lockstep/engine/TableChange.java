package dev.lockstep.engine;

import java.util.List;

/**
 * A change to the rows of a scratch table, in parts. A database runs it as one statement. An engine
 * whose tables cannot change, such as Spark, builds a new table from the parts.
 *
 * <p>Every part is SQL text, so names are quoted already.
 */
public sealed interface TableChange {
  String table();

  String statement(Dialect dialect);

  /**
   * Adds the rows of a query.
   *
   * @param columns the columns that the query fills; empty for all, in the table's order
   */
  record Insert(@Override String table, List<String> columns, String query) implements TableChange {
    public Insert(String table, String query) {
      this(table, List.of(), query);
    }

    @Override
    public String statement(Dialect dialect) {
      String list = columns.isEmpty() ? "" : " (" + String.join(", ", columns) + ")";
      return "INSERT INTO " + table + list + " " + query;
    }
  }

  /**
   * Sets one column in the rows that meet a condition, which may call the table {@code target}.
   *
   * @param column a column whose name needs no quotes
   */
  record Update(@Override String table, String column, String value, String condition)
      implements TableChange {
    @Override
    public String statement(Dialect dialect) {
      return "UPDATE %s AS target SET %s = %s WHERE %s".formatted(table, column, value, condition);
    }
  }

  /** Removes the rows that meet a condition, which may call the table {@code source}. */
  record Delete(@Override String table, String condition) implements TableChange {
    @Override
    public String statement(Dialect dialect) {
      return dialect.deleteFrom(table, "source") + " WHERE " + condition;
    }
  }
}
