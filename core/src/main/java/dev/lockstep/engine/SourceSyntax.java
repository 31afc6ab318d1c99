package dev.lockstep.engine;

import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * The SQL syntax that queries on a source need and that differs between engines. The defaults suit
 * PostgreSQL and DuckDB. Immutable.
 */
public interface SourceSyntax {
  /** Returns a relation with an alias, for a FROM clause. */
  default String aliased(String relation, String alias) {
    return relation + " AS " + alias;
  }

  /**
   * Like the other, for a query that names these columns without the alias. If the alias would hide
   * one of them, the relation gets another.
   */
  default String aliased(String relation, String alias, List<Column> columns) {
    return aliased(relation, alias);
  }

  /**
   * Returns a select item that tells whether a parenthesized condition is true. It must never be
   * NULL.
   */
  default String asBoolean(String condition) {
    return "(" + condition + " IS TRUE)";
  }

  /**
   * Returns the aggregate that counts {@code *} or an expression. It must not overflow at 32 bits.
   */
  default String count(String counted) {
    return "count(" + counted + ")";
  }

  /**
   * Returns a condition that is true for every row of {@code source} whose quoted columns match a
   * row of the query. It may also be true for other rows.
   */
  default String isRowOf(List<String> columns, String query) {
    return "(" + String.join(", ", columns) + ") IN (" + query + ")";
  }

  /** Returns a condition that is true if an integer is one of up to many thousand numbers. */
  default String isAmong(String integer, List<Long> numbers) {
    return integer + " IN (" + Sql.list(numbers, String::valueOf) + ")";
  }

  /**
   * Returns SQL for the value that a client gets when it parses the engine's text output as another
   * kind. Empty if that is the same as a cast to the kind.
   */
  default Optional<String> printed(String value, ColumnType type, Kind parsedAs) {
    return Optional.empty();
  }

  /** Returns a condition that is false for NaN and infinity, which sort above every number. */
  default String isFinite(String number) {
    return number + " < 1e300";
  }

  /**
   * Returns SQL for the remainder of dividing a 64-bit integer, or empty if the engine's syntax is
   * not known.
   */
  default Optional<String> remainder(String dividend, long divisor) {
    return Optional.of("(" + dividend + " % " + divisor + ")");
  }

  /** Whether {@link #remainder} takes the values of a type. */
  default boolean hasRemainder(ColumnType type) {
    return type.kind().isInteger();
  }

  /**
   * Returns SQL for a cursor's date or time as microseconds since 1970, or empty if the engine's
   * syntax is not known.
   */
  default Optional<String> epochMicros(String time) {
    return Optional.empty();
  }

  /**
   * Converts an instant to UTC, for an engine that prints it without an offset. Other values are
   * returned unchanged.
   */
  default String inUtc(String value, ColumnType type) {
    return value;
  }

  /** Whether the engine can sort the type's values by number or by time. */
  default boolean canBeCursor(ColumnType type) {
    return type.kind().isNumber() || type.kind().isDateOrTimestamp() || type.kind() == Kind.TEXT;
  }

  /**
   * Returns the types to try for a NULL in place of {@code :cursor}, if the engine compares nothing
   * with a NULL that has no type.
   */
  default List<ColumnType> typesOfNullCursor() {
    return List.of();
  }

  /** True if the engine increases a column of this type whenever its row changes. */
  default boolean isRowVersion(ColumnType type) {
    return false;
  }

  /**
   * Like {@link #cursorOrder(CursorValue)}, for a cursor that is the first non-NULL value among
   * columns of these types.
   */
  default String cursorOrder(CursorValue value, List<ColumnType> types) {
    return cursorOrder(value);
  }

  /** Returns a literal to compare directly with cursor columns of these types. */
  default String cursorLiteral(CursorValue value, List<ColumnType> types) {
    return cursorLiteral(value);
  }

  /** Returns a literal to compare with a key column, given the engine's own text for the value. */
  default String keyLiteral(String text, ColumnType type) {
    return type.cast(literal(text));
  }

  String literal(String text);

  String cursorOrder(CursorValue value);

  String cursorLiteral(CursorValue value);
}
