package dev.lockstep.sql.jdbc;

import dev.lockstep.memory.JdbcKinds;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;

/** Maps JDBC result metadata to column types. */
final class GenericTypes {
  private static final int UNSIGNED_LONG_DIGITS = 20;

  /** Drivers report a precision above this to mean "no limit". */
  private static final int MAX_PRECISION = 1000;

  private GenericTypes() {}

  /**
   * Returns a column's type, of kind {@link Kind#OTHER} if JDBC guarantees no exact Java value for
   * it.
   */
  static ColumnType of(ResultSetMetaData metadata, int column) throws SQLException {
    String name = String.valueOf(metadata.getColumnTypeName(column));
    int precision = metadata.getPrecision(column);
    int scale = metadata.getScale(column);
    int code = metadata.getColumnType(column);
    Kind kind = JdbcKinds.of(metadata, column);
    if (kind.isInteger() && code != Types.TINYINT && !metadata.isSigned(column)) {
      return kind == Kind.BIGINT
          ? decimal(name, UNSIGNED_LONG_DIGITS, 0)
          : type(kind == Kind.SMALLINT ? Kind.INTEGER : Kind.BIGINT, 0, name);
    }
    return switch (kind) {
      case DECIMAL ->
          precision > 0
                  && precision <= MAX_PRECISION
                  && scale >= 0
                  && scale <= precision
                  && !name.equalsIgnoreCase("decfloat")
              ? decimal(name, precision, scale)
              : type(kind, 0, name);
      case TIME, TIMESTAMP, TIMESTAMPTZ ->
          type(kind, Math.max(scale, ColumnType.MICROSECONDS), name);
      // The empty engine name keeps a text key from being split into ranges: its sort order is
      // unknown, and large objects have none.
      case TEXT ->
          new ColumnType(
              kind,
              0,
              0,
              "",
              code == Types.VARCHAR
                      || code == Types.NVARCHAR
                      || code == Types.CHAR
                      || code == Types.NCHAR
                  ? GenericDialect.SHORT_TEXT
                  : name);
      default -> type(kind, 0, name);
    };
  }

  private static ColumnType type(Kind kind, int precision, String name) {
    return new ColumnType(kind, precision, 0, GenericDialect.NAME, name);
  }

  private static ColumnType decimal(String name, int precision, int scale) {
    return new ColumnType(
        Kind.DECIMAL,
        precision,
        scale,
        GenericDialect.NAME,
        name + "(" + precision + "," + scale + ")");
  }
}
