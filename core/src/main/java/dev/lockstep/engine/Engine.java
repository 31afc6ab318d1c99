package dev.lockstep.engine;

import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One session of an SQL engine, which reads a source or runs the merge rules. Failures are {@link
 * dev.lockstep.LockstepException}s. Not thread-safe.
 */
public interface Engine extends RowReader {
  Dialect dialect();

  /**
   * Returns the encoding in which the engine stores text. The {@link Dialect#hash} of a text
   * depends on it.
   */
  default String textEncoding() {
    return "UTF8";
  }

  /** Runs a statement and returns how many rows it changed. */
  long execute(String sql);

  /** Runs a query whose result is small. */
  List<Row> query(String sql);

  /** Runs a query that returns one row, and returns its first column as a number. */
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

  /** Runs several queries that each return one value, and returns the values as one row. */
  default Row scalars(List<String> queries) {
    return query("SELECT (" + String.join("), (", queries) + ")").get(0);
  }

  /**
   * Sorts a query by its only column, which must be named {@code boundary}, skips some rows, and
   * returns the next value. Returns null if there is none.
   */
  default @Nullable String valueAtOffset(String sql, long skipped) {
    List<Row> rows =
        query(
            "SELECT %s FROM (%s ORDER BY 1 LIMIT 1 OFFSET %s) AS found"
                .formatted(dialect().asText("boundary"), sql, skipped));
    return rows.isEmpty() ? null : rows.get(0).textOrNull(0);
  }

  /** True if this engine reads a source's {@link Split splits} on several machines. */
  default boolean isDistributed() {
    return false;
  }

  /** True if a scan can miss a row that another session changes during the scan. */
  default boolean mayMissRows() {
    return false;
  }

  /**
   * Returns the lowest cursor value that an open transaction may still commit, if the engine knows
   * it.
   */
  default Optional<CursorValue> firstUncommitted(List<Column> cursor) {
    return Optional.empty();
  }

  /**
   * Wraps a condition so that it is never NULL, and is true instead of failing for a value that
   * causes an error.
   *
   * @param condition builds the condition from an SQL expression for the value
   */
  default String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
    return "((" + condition.apply(value) + ") IS TRUE)";
  }

  /**
   * Returns a condition that is true for a value that the type allows in this engine, but not in
   * the storage format that the engine writes. Empty if the type has no such values.
   */
  default Optional<String> isUnstorable(String value, ColumnType type) {
    return Optional.empty();
  }

  /**
   * Creates an empty table that only this session sees, replacing any of that name. Returns the SQL
   * that refers to it.
   */
  String scratch(String name, List<Column> columns);

  /**
   * Creates a table from a query, visible only to this session and replacing any of that name.
   * Returns the SQL that refers to it.
   */
  String scratch(String name, String query);

  /**
   * Takes a named lock, waiting for it if necessary, and holds it until the transaction ends. An
   * engine that has no such locks does nothing.
   */
  default void lockUntilCommit(String name) {}

  /** Gathers the query planner's statistics for a scratch table. */
  default void analyze(String table, List<Column> columns) {}

  /**
   * Appends rows to a table, by the fastest lossless method that both engines support.
   *
   * @param into the table's columns; each has the {@link Dialect#stagingType} type of the column
   *     that is read
   * @return the number of rows
   */
  long load(String table, List<Column> into, ReadRequest request);

  /**
   * Makes the statement that is running now fail, if the engine can. Unlike every other method,
   * this is called from another thread.
   */
  default void cancel() {}
}
