package dev.lockstep.connector;

import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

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

  /** A table or a query with its text read in an encoding, if the database has none of its own. */
  default SourceTable decode(SourceTable table, String encoding) {
    return table;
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
    return !first("SELECT 1 FROM " + relation + " WHERE " + condition, 1).isEmpty();
  }

  /** The first rows of a plain SELECT, without DISTINCT. */
  default List<Row> first(String sql, int rows) {
    return query(sql + " LIMIT " + rows);
  }

  /** The values of some queries, each of one row and one column. */
  default Row scalars(List<String> queries) {
    return query("SELECT (" + String.join("), (", queries) + ")").get(0);
  }

  /**
   * The value that follows so many others in the order of a query's only column, which is named
   * {@code boundary}; null if there is none.
   */
  default @Nullable String boundary(String sql, long skipped) {
    List<Row> rows =
        query(
            "SELECT %s FROM (%s ORDER BY 1 LIMIT 1 OFFSET %s) AS found"
                .formatted(dialect().asText("boundary"), sql, skipped));
    return rows.isEmpty() ? null : rows.get(0).textOrNull(0);
  }

  /** Whether it reads a source's {@link Part parts} on several machines. */
  default boolean isDistributed() {
    return false;
  }

  /** Whether a scan can pass over a row that another session edits meanwhile. */
  default boolean mayMissRows() {
    return false;
  }

  /** The least value of a cursor that a transaction may yet commit, if the engine knows it. */
  default Optional<CursorValue> firstUncommitted(List<Column> cursor) {
    return Optional.empty();
  }

  /**
   * A condition that is never NULL, and is true also where evaluating it would fail for a value.
   *
   * @param condition gives the condition for any spelling of the value
   */
  default String holdsOrFails(UnaryOperator<String> condition, String value, ColumnType type) {
    return "((" + condition.apply(value) + ") IS TRUE)";
  }

  /**
   * A condition that is true where a value belongs to the type in this engine, but not in the
   * storage that the engine writes. Empty if the type has no such values.
   */
  default Optional<String> isUnstorable(String value, ColumnType type) {
    return Optional.empty();
  }

  /** Makes an empty table that only this session sees, in place of any by that name. */
  String scratch(String name, List<Column> columns);

  /** Makes a table that only this session sees from a query, in place of any by that name. */
  String scratch(String name, String query);

  /**
   * Waits until no other transaction has taken this name, and keeps it until this one ends. An
   * engine that has no such lock does nothing.
   */
  default void lockUntilCommit(String name) {}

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
