package dev.lockstep.engine;

import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/** The SQL syntax and types of one engine. The defaults are standard SQL. Immutable. */
public interface Dialect extends SourceSyntax, MergeSyntax {
  String name();

  Set<Feature> features();

  default boolean has(Feature feature) {
    return features().contains(feature);
  }

  /** Returns this engine's type for a kind, or its text type if no other type holds every value. */
  ColumnType type(Kind kind, int precision, int scale);

  /** Returns the widest commonly used type of a kind. */
  default ColumnType type(Kind kind) {
    return type(kind, ColumnType.defaultPrecision(kind), 0);
  }

  /**
   * Returns the type in which this engine stages a source column, and with which it creates the
   * destination column.
   */
  default ColumnType stagingType(ColumnType source) {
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
   * True if this engine would store a decimal of this size as text, which users' SQL would not
   * compare as a number.
   */
  default boolean keepsAsText(ColumnType decimal) {
    return false;
  }

  /** True if a cast to the type turns NULL into a value, such as an empty array. */
  default boolean replacesNull(ColumnType type) {
    return false;
  }

  /**
   * Returns a list, struct or map type that has the fields of both types, or the stored type if
   * there is no such type.
   *
   * @param widerPart gives the type for a field or element that both have
   */
  default ColumnType widerNested(
      ColumnType stored, ColumnType incoming, BinaryOperator<ColumnType> widerPart) {
    return stored;
  }

  /** Returns how the values of a type are written, spelled, sorted and limited. */
  default ColumnMapping mapping(ColumnType type) {
    return ColumnMapping.standard(this, type);
  }

  /**
   * Returns the name that the engine would give a column or table. It is shorter if the engine
   * truncates long names.
   */
  default String storedName(String name) {
    return name;
  }

  /**
   * Returns the name for a destination column: truncated if necessary, and never the name of a
   * system column.
   */
  default String columnName(String name) {
    return storedName(name);
  }

  /** Normalizes a name, so that names which the engine treats as the same are equal. */
  default String foldedName(String name) {
    return name;
  }

  /** Returns a stored column's name as other programs must quote it. */
  default String catalogName(String name) {
    return name;
  }

  /** Quotes an identifier. Every name must enter SQL through this method. */
  default String quote(String name) {
    return '"' + withoutNul(name).replace("\"", "\"\"") + '"';
  }

  default String quote(Column column) {
    return quote(column.name());
  }

  /**
   * A column of an aliased relation. In BigQuery, an alias hides a column of the same name. So the
   * shared SQL either qualifies a user's column, or calls its relation {@code _lockstep_rows}.
   */
  default String of(String alias, Column column) {
    return alias + "." + quote(column);
  }

  /**
   * Quotes a string literal. Every value must enter SQL through this method, because COPY and DDL
   * take no parameters.
   */
  @Override
  default String literal(String text) {
    return "'" + withoutNul(text).replace("'", "''") + "'";
  }

  private static String withoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw Errors.refused(
          "\"%s\" holds a NUL character, which SQL text cannot contain. Remove it.",
          Words.value(text.replace("\0", "\\0")));
    }
    return text;
  }

  default String asText(String expression) {
    return type(Kind.TEXT).cast(expression);
  }

  /** Converts a value of a known type to text, in such a way that {@link #fromText} restores it. */
  default String asText(String expression, ColumnType type) {
    return mapping(type).toText().apply(expression);
  }

  /** Converts a text expression to a type. */
  default String fromText(String text, ColumnType type) {
    return mapping(type).fromText().apply(text);
  }

  /**
   * Returns the same type, with a cast that gives NULL instead of failing, if the engine needs one
   * for {@link MergeEngine#trueOrError}.
   */
  default ColumnType withTryCast(ColumnType type) {
    return type;
  }

  /** The number of rows in a storage block of a {@link Feature#COLUMNAR} engine. */
  default long blockRows() {
    return 0;
  }

  /**
   * Returns SQL for a 64-bit hash that depends on every byte of the values, and that the engine can
   * sum exactly. Empty without {@link Feature#SERVER_CHECKSUMS}.
   */
  default Optional<String> hash(List<TypedExpression> values) {
    return Optional.empty();
  }

  /**
   * Returns a condition that is true for every row whose value is one of these literals. It may
   * also be true for other rows.
   */
  default String inList(Column column, List<String> literals) {
    return quote(column) + " IN (" + String.join(", ", literals) + ")";
  }

  /** A text expression that compares and sorts by code point, whatever its collation. */
  String bytewise(String text);

  /** Returns a condition that is true if the whole text matches a regular expression. */
  String matches(String text, String pattern);

  /**
   * Returns an expression that sorts a cursor column by time or number. It must be NULL for text
   * that is not a time.
   */
  default String cursorOrder(String column, ColumnType type) {
    return mapping(type).cursorOrder().apply(column);
  }

  /** Returns a literal to compare with the expression from {@link #cursorOrder}. */
  @Override
  default String cursorOrder(CursorValue value) {
    return cursorLiteral(value);
  }

  /** Returns a literal to compare directly with a cursor column. */
  @Override
  default String cursorLiteral(CursorValue value) {
    return value.kind() == Kind.DECIMAL
        ? "(" + value + ")"
        : type(value.kind()).cast(literal(value.toString()));
  }
}
