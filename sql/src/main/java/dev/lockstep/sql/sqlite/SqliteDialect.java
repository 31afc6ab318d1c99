package dev.lockstep.sql.sqlite;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.sql.TextValues;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * SQLite's types and SQL syntax. A type's kind says what its values mean. Its declared name is
 * chosen to give the column an affinity that does not convert them.
 */
final class SqliteDialect implements Dialect {
  static final SqliteDialect INSTANCE = new SqliteDialect();
  static final String NAME = "sqlite";

  private static final int MAX_PRECISION = 1000;

  private SqliteDialect() {}

  @Override
  public Set<Feature> features() {
    return Set.of(Feature.CASTS_TO_NULL, Feature.SAVEPOINTS);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    int usual = ColumnType.defaultPrecision(kind);
    return switch (kind) {
      case BOOLEAN -> new StorageFormat(kind, 0, 0, true).declaredAs("BOOLEAN");
      case SMALLINT, INTEGER, BIGINT -> new StorageFormat(kind, 0, 0, true).declaredAs("INTEGER");
      case DECIMAL -> decimal(precision, scale);
      case REAL, DOUBLE -> new StorageFormat(kind, 0, 0, true).declaredAs("REAL");
      case BYTES -> new StorageFormat(kind, 0, 0, false).declaredAs("BLOB");
      case TEXT, INTERVAL, NESTED -> new StorageFormat(Kind.TEXT, 0, 0, false).declaredAs("TEXT");
      default -> new StorageFormat(kind, usual, 0, false).declaredAs(kind + " TEXT");
    };
  }

  private ColumnType decimal(int precision, int scale) {
    if (precision == 0 || precision > MAX_PRECISION) {
      return type(Kind.TEXT);
    }
    return precision <= (scale == 0 ? ColumnType.LONG_DIGITS : ColumnType.DOUBLE_DIGITS)
        ? numeric(precision, scale)
        : textDecimal(precision, scale);
  }

  /** Returns a decimal type that is stored as an integer or as the nearest double. */
  static ColumnType numeric(int precision, int scale) {
    return new StorageFormat(Kind.DECIMAL, precision, scale, true)
        .declaredAs(precision == 0 ? "NUMERIC" : "NUMERIC(" + precision + "," + scale + ")");
  }

  /** Returns a decimal type that is stored as text, padded with zeros to its scale. */
  static ColumnType textDecimal(int precision, int scale) {
    return new StorageFormat(Kind.DECIMAL, precision, scale, false)
        .declaredAs("DECIMAL TEXT(" + precision + "," + scale + ")");
  }

  @Override
  public boolean keepsAsText(ColumnType type) {
    return type.kind() == Kind.DECIMAL && isTextDecimal(decimal(type.precision(), type.scale()));
  }

  static boolean isTextDecimal(ColumnType type) {
    return type.sqlName().startsWith("DECIMAL TEXT");
  }

  /**
   * Returns true for a date or time type that Lockstep did not declare. Its values may be in any
   * ISO 8601 format.
   */
  static boolean isForeignTime(ColumnType type) {
    return (type.kind().isDateOrTimestamp() || type.kind() == Kind.TIME)
        && !type.sameAs(INSTANCE.type(type.kind()));
  }

  @Override
  public ColumnType stagingType(ColumnType source) {
    return source.element() == null
        ? Dialect.super.stagingType(source)
        : TextValues.listIn(type(Kind.JSON), source.element());
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    return new SqliteMappings(this, type).mapping();
  }

  static String inBackticks(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** SQLite ignores the case of ASCII letters in names. */
  @Override
  public String foldedName(String name) {
    return Words.lowerAscii(name);
  }

  @Override
  public String bytewise(String text) {
    return "(" + text + " COLLATE BINARY)";
  }

  /**
   * A column that is read as text may also hold numbers, which never equal a text literal, so those
   * rows are always included.
   */
  @Override
  public String inList(Column column, List<String> literals) {
    if (isTextDecimal(column.type())) {
      return quote(column) + " IN (" + Sql.list(literals, column.type()::cast) + ")";
    }
    String listed = Dialect.super.inList(column, literals);
    return column.type().kind() == Kind.TEXT
        ? "(%s OR typeof(%s) <> 'text')".formatted(listed, quote(column))
        : listed;
  }

  @Override
  public String matches(String text, String pattern) {
    return SqliteFunctions.MATCHES + "(" + text + ", " + literal(pattern) + ")";
  }

  @Override
  public Optional<String> epochMicros(String time) {
    return Optional.of(
        "(unixepoch(substr(%1$s, 1, 19)) * 1000000 + CAST(substr(substr(%1$s, 21) || '000000', 1, 6) AS INTEGER))"
            .formatted(time));
  }

  @Override
  public String cursorOrder(CursorValue value) {
    return value instanceof CursorValue.Temporal moment
        ? literal(IsoTime.format(moment.time()))
        : cursorLiteral(value);
  }

  /**
   * Separates date and time with a space, which sorts before "T", so that the literal is a lower
   * bound for values in either format.
   */
  @Override
  public String cursorLiteral(CursorValue value) {
    return value.kind() == Kind.DECIMAL
        ? "(" + value + ")"
        : literal(value.toString().replace('T', ' ').replace("Z", ""));
  }

  @Override
  public String substringBefore(String text, String character) {
    return "substr(%1$s, 1, instr(%1$s || %2$s, %2$s) - 1)".formatted(text, character);
  }

  @Override
  public String regexpRemove(String text, String pattern) {
    return SqliteFunctions.WITHOUT + "(" + text + ", " + pattern + ")";
  }

  @Override
  public String sumOfHashes(String text) {
    return SqliteFunctions.SUM_OF_HASHES + "(" + text + ")";
  }

  @Override
  public String digest(String text) {
    return SqliteFunctions.DIGEST + "(" + text + ")";
  }

  @Override
  public String canonical(String value, ColumnType type) {
    return isForeignTime(type) ? "coalesce(" + type.cast(value) + ", " + value + ")" : value;
  }

  /**
   * The unary plus removes the column's affinity, which could prevent the use of an index on the
   * other side of a comparison.
   */
  @Override
  public String indexable(String exact, ColumnType type) {
    return "+" + canonical(exact, type);
  }

  @Override
  public String sortable(String value, ColumnType type) {
    return isTextDecimal(type)
        ? SqliteFunctions.RANK + "(" + value + ", " + type.precision() + ")"
        : canonical(value, type);
  }

  @Override
  public String indexed(String query) {
    return "(WITH _lockstep_copy AS MATERIALIZED (" + query + ") SELECT * FROM _lockstep_copy)";
  }

  @Override
  public boolean acceptsAnyType(ColumnType type) {
    return type.kind() == Kind.OTHER;
  }
}
