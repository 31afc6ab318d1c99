package dev.lockstep.connector;

import dev.lockstep.state.CursorValue;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * The spellings in which the queries that a source is sent differ between engines. The defaults are
 * PostgreSQL's and DuckDB's. Immutable.
 */
public interface SourceSyntax {
  /** A relation under an alias, as it stands after FROM. */
  default String named(String relation, String alias) {
    return relation + " AS " + alias;
  }

  /** A select item that says whether a condition in parentheses holds; it is never NULL. */
  default String truth(String condition) {
    return "(" + condition + " IS TRUE)";
  }

  /** The aggregate that counts {@code *} or an expression, beyond 32 bits. */
  default String count(String counted) {
    return "count(" + counted + ")";
  }

  /** True for at least the rows of {@code source} whose quoted columns are a row of the query. */
  default String isRowOf(List<String> columns, String query) {
    return "(" + String.join(", ", columns) + ") IN (" + query + ")";
  }

  /**
   * A value as a client gets it that parses the engine's text into another kind. Empty where that
   * is the same as a cast to the kind.
   */
  default Optional<String> printed(String value, ColumnType type, Kind parsedAs) {
    return Optional.empty();
  }

  /** False for NaN and infinity, which sort above every number. */
  default String isFinite(String number) {
    return number + " < 1e300";
  }

  /** What is left of a 64-bit integer after a division; empty if the spelling is not known. */
  default Optional<String> remainder(String dividend, long divisor) {
    return Optional.of("(" + dividend + " % " + divisor + ")");
  }

  /** A cursor's date or time as microseconds since 1970; empty if the spelling is not known. */
  default Optional<String> epochMicros(String time) {
    return Optional.empty();
  }

  /** A column's value with any instant in UTC, for a session whose text of it has no offset. */
  default String inUtc(String value, ColumnType type) {
    return value;
  }

  /** Whether a date can be 0000-00-00, which stands for none and sorts before all. */
  default boolean hasZeroDates() {
    return false;
  }

  /** Whether the engine can sort the type's values by number or by time. */
  default boolean canBeCursor(ColumnType type) {
    return type.kind().isNumber() || type.kind().isMoment() || type.kind() == Kind.TEXT;
  }

  /** Whether the engine raises a column of this type whenever its row changes. */
  default boolean isRowVersion(ColumnType type) {
    return false;
  }

  /** A value to compare with the first that is not NULL of cursor columns of these types. */
  default String cursorOrder(CursorValue value, List<ColumnType> types) {
    return cursorOrder(value);
  }

  /** The same, for columns as they are stored. */
  default String cursorLiteral(CursorValue value, List<ColumnType> types) {
    return cursorLiteral(value);
  }

  /** A value to compare with a key column, from the engine's own text of it. */
  default String keyLiteral(String text, ColumnType type) {
    return type.cast(literal(text));
  }

  String literal(String text);

  String cursorOrder(CursorValue value);

  String cursorLiteral(CursorValue value);
}
