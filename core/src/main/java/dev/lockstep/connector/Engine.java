package dev.lockstep.connector;

import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One session of an SQL engine, which reads a source or runs the merge rules. Failures are {@link
 * LockstepException}s. Not thread-safe.
 */
public interface Engine extends RowReader {
  Dialect dialect();

  /** How it stores text, on which a {@link Dialect#hash} of a text depends. */
  default String textEncoding() {
    return "UTF8";
  }

  /** Runs a statement and returns how many rows it changed. */
  long execute(String sql);

  /** Runs a query whose result is small. */
  List<Row> query(String sql);

  /** The number that a query's only row starts with. */
  default long count(String sql) {
    return query(sql).get(0).number(0);
  }

  /** Whether a relation has a row that meets the condition. */
  default boolean exists(String relation, String condition) {
    return !query("SELECT 1 FROM " + relation + " WHERE " + condition + " LIMIT 1").isEmpty();
  }

  /**
   * A condition that is never NULL, and is true also where evaluating it would fail for a value.
   *
   * @param condition gives the condition for any spelling of the value
   */
  default String holdsOrFails(UnaryOperator<String> condition, String value, ColumnType type) {
    return "((" + condition.apply(value) + ") IS TRUE)";
  }

  /** Makes an empty table that only this session sees, in place of any by that name. */
  String scratch(String name, List<Column> columns);

  /** Makes a table that only this session sees from a query, in place of any by that name. */
  String scratch(String name, String query);

  /** Gathers what the planner needs to know about a scratch table. */
  default void analyze(String table, List<Column> columns) {}

  /**
   * Appends rows to a table by the fastest exact path that the two engines share.
   *
   * @param into the table's columns, each of the {@link Dialect#landing} type of the reading's
   * @return the number of rows
   */
  long load(String table, List<Column> into, Reading reading);
}
