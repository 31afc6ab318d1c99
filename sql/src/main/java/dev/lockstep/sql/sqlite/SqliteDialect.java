package dev.lockstep.sql.sqlite;

import dev.lockstep.connector.Dialect;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;

/** SQLite's spellings. A type's spelling is its storage class; its kind is what the values mean. */
final class SqliteDialect implements Dialect {
  static final SqliteDialect INSTANCE = new SqliteDialect();

  private SqliteDialect() {}

  @Override
  public String name() {
    return "sqlite";
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    String spelling =
        switch (kind) {
          case BOOLEAN, BIGINT -> "INTEGER";
          case DECIMAL -> "NUMERIC(" + precision + "," + scale + ")";
          case DOUBLE -> "REAL";
          case BYTES -> "BLOB";
          case TEXT -> "TEXT";
          default -> kind + " TEXT";
        };
    return new ColumnType(kind, precision, scale, name(), spelling);
  }

  @Override
  public String bytewise(String text) {
    return "(" + text + " COLLATE BINARY)";
  }

  /** A column that is read as text may hold numbers, which no text is equal to. */
  @Override
  public String among(Column column, List<String> literals) {
    String listed = Dialect.super.among(column, literals);
    return column.type().kind() == Kind.TEXT
        ? "(%s OR typeof(%s) <> 'text')".formatted(listed, quote(column))
        : listed;
  }

  @Override
  public String matches(String text, String pattern) {
    throw new UnsupportedOperationException("SQLite has no regular expressions");
  }

  /** Times are text in any of ISO 8601's spellings, which sort only once they are made alike. */
  @Override
  public String cursorOrder(String column, ColumnType type) {
    return type.kind().isNumber() ? column : SqliteEngine.TIME_FUNCTION + "(" + column + ")";
  }

  @Override
  public String cursorOrder(CursorValue value) {
    return value instanceof CursorValue.Moment moment
        ? literal(IsoTime.format(moment.time()))
        : cursorLiteral(value);
  }

  /** With a space, which sorts before a T, so that it is a lower bound of both spellings. */
  @Override
  public String cursorLiteral(CursorValue value) {
    return value.kind() == Kind.DECIMAL
        ? "(" + value + ")"
        : literal(value.toString().replace('T', ' ').replace("Z", ""));
  }
}
