package dev.lockstep.engine;

import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One session of an SQL engine that is only read. Failures are {@link
 * dev.lockstep.LockstepException}s. Not thread-safe.
 */
public interface SourceEngine extends RowReader {
  Dialect dialect();

  /**
   * Returns the encoding in which the engine stores text. The {@link Dialect#hash} of a text
   * depends on it.
   */
  default String textEncoding() {
    return "UTF8";
  }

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
   * Makes the statement that is running now fail, if the engine can. Unlike every other method,
   * this is called from another thread.
   */
  default void cancel() {}
}
