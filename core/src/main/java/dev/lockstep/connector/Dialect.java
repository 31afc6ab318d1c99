package dev.lockstep.connector;

import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.Typed;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** How one engine spells SQL. The defaults are standard SQL. Immutable. */
public interface Dialect extends SourceSyntax, MergeSyntax {
  String name();

  /** This engine's type of a kind, or its text type if it has none that holds every value. */
  ColumnType type(Kind kind, int precision, int scale);

  /** The kind's roomiest ordinary type. */
  default ColumnType type(Kind kind) {
    return type(kind, ColumnType.usualPrecision(kind), 0);
  }

  /** The type in which this engine receives a source's column, and creates it. */
  default ColumnType landing(ColumnType source) {
    if (source.engine().equals(name())) {
      return source;
    }
    return switch (source.kind()) {
      case DECIMAL -> type(Kind.DECIMAL, source.precision(), source.scale());
      case NESTED -> source.element() == null ? type(Kind.JSON) : type(source.element()).list();
      case OTHER -> type(Kind.TEXT);
      default -> type(source.kind());
    };
  }

  /**
   * Whether it would store a decimal of this size as text, which users' SQL does not compare as a
   * number.
   */
  default boolean keepsAsText(ColumnType decimal) {
    return false;
  }

  /**
   * A list, struct or map type that has the parts of two others; the stored one if there is none.
   *
   * @param widerPart gives the type for a part that both have
   */
  default ColumnType widerNested(
      ColumnType stored, ColumnType incoming, BinaryOperator<ColumnType> widerPart) {
    return stored;
  }

  /** The carried values that a type of this engine cannot hold. */
  default ValueLimit limit(ColumnType type) {
    return ValueLimit.NONE;
  }

  /** The name that the engine would give a column or table; shorter, if it cuts long names. */
  default String storedName(String name) {
    return name;
  }

  /** The name that a column gets: shorter if need be, and never that of a system column. */
  default String columnName(String name) {
    return storedName(name);
  }

  /** A form in which two names are equal if the engine cannot tell them apart. */
  default String foldedName(String name) {
    return name;
  }

  /** The one way in which a name enters SQL. */
  default String quote(String name) {
    return '"' + withoutNul(name).replace("\"", "\"\"") + '"';
  }

  default String quote(Column column) {
    return quote(column.name());
  }

  /** A column of an aliased relation. */
  default String of(String alias, Column column) {
    return alias + "." + quote(column);
  }

  /** The one way in which a value enters SQL. COPY and DDL take no parameters. */
  @Override
  default String literal(String text) {
    return "'" + withoutNul(text).replace("'", "''") + "'";
  }

  private static String withoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw Errors.refused(
          "\"%s\" holds a NUL character, which SQL cannot. Remove it.",
          Words.value(text.replace("\0", "\\0")));
    }
    return text;
  }

  default String asText(String expression) {
    return type(Kind.TEXT).cast(expression);
  }

  /** The text of a value whose type is known, from which {@link #fromText} gives it back. */
  default String asText(String expression, ColumnType type) {
    return asText(expression);
  }

  /** The value of a type that a text spells. */
  default String fromText(String text, ColumnType type) {
    return type.cast(text);
  }

  /** The rows of a block that a scan skips by its least and greatest value; 0 if none does. */
  default long blockRows() {
    return 0;
  }

  /**
   * A 64-bit hash in which every byte of the values counts, and which the engine can sum exactly;
   * empty if the engine is not a server.
   */
  default Optional<String> hash(List<Typed> values) {
    return Optional.empty();
  }

  /** True for at least the rows whose value is one of these literals. */
  default String among(Column column, List<String> literals) {
    return quote(column) + " IN (" + String.join(", ", literals) + ")";
  }

  /** A text expression that compares and sorts by code point, whatever its collation. */
  String bytewise(String text);

  /** True if all of the text matches a regular expression. */
  String matches(String text, String pattern);

  /** A cursor column as something that sorts by time or number; NULL for text that is no time. */
  String cursorOrder(String column, ColumnType type);

  /** A value in the form of {@link #cursorOrder}. */
  @Override
  default String cursorOrder(CursorValue value) {
    return cursorLiteral(value);
  }

  /** A value to compare with a cursor column as it is stored. */
  @Override
  default String cursorLiteral(CursorValue value) {
    return value.kind() == Kind.DECIMAL
        ? "(" + value + ")"
        : type(value.kind()).cast(literal(value.toString()));
  }
}
