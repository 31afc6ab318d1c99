package dev.lockstep.memory;

import dev.lockstep.types.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The kinds of a JDBC result's columns, and the Java value of each. Columns count from 1. */
public final class JdbcKinds {
  /** Oracle's own code for a timestamp with a zone. */
  private static final int ORACLE_ZONED = -101;

  private JdbcKinds() {}

  /**
   * Returns a column's kind, or {@link Kind#OTHER} if JDBC does not promise an exact Java value for
   * it.
   */
  public static Kind of(ResultSetMetaData metadata, int column) throws SQLException {
    String name = String.valueOf(metadata.getColumnTypeName(column)).toLowerCase(Locale.ROOT);
    if (name.equals("uuid") || name.equals("uniqueidentifier")) {
      return Kind.UUID;
    } else if (name.equals("json") || name.equals("jsonb")) {
      return Kind.JSON;
    }
    // Some drivers report their zoned types as zoneless ones.
    boolean zoned = name.matches(".*(tz|with (local )?time zone|offset).*");
    return switch (metadata.getColumnType(column)) {
      case Types.BOOLEAN -> Kind.BOOLEAN;
      case Types.BIT -> metadata.getPrecision(column) <= 1 ? Kind.BOOLEAN : Kind.OTHER;
      case Types.TINYINT, Types.SMALLINT -> Kind.SMALLINT;
      case Types.INTEGER -> Kind.INTEGER;
      case Types.BIGINT -> Kind.BIGINT;
      case Types.DECIMAL, Types.NUMERIC -> Kind.DECIMAL;
      case Types.REAL -> Kind.REAL;
      case Types.FLOAT, Types.DOUBLE -> Kind.DOUBLE;
      case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR -> Kind.TEXT;
      case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB, Types.SQLXML ->
          Kind.TEXT;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Kind.BYTES;
      case Types.DATE -> Kind.DATE;
      case Types.TIME -> zoned ? Kind.OTHER : Kind.TIME;
      case Types.TIMESTAMP -> zoned && !name.contains("ntz") ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
      case Types.TIMESTAMP_WITH_TIMEZONE, ORACLE_ZONED -> Kind.TIMESTAMPTZ;
      default -> name.matches("(?s)enum\\b.*") ? Kind.TEXT : Kind.OTHER;
    };
  }

  /**
   * Reads a column's value. Dates and times use java.time, because the java.sql classes shift
   * values with the zone and the calendar.
   */
  public static @Nullable Object fetch(ResultSet result, int column, Kind kind)
      throws SQLException {
    return switch (kind) {
      case TEXT, JSON, UUID, OTHER -> result.getString(column);
      case BYTES -> result.getBytes(column);
      case BOOLEAN -> {
        // MySQL's drivers report tinyint(1) as a boolean and would return 2 as true, so such a
        // number is kept as text.
        String text = result.getString(column);
        yield text != null && text.matches("-?\\d+") && !text.matches("[01]")
            ? text
            : result.getObject(column);
      }
      case DATE -> result.getObject(column, LocalDate.class);
      case TIME -> result.getObject(column, LocalTime.class);
      case TIMESTAMP -> result.getObject(column, LocalDateTime.class);
      case TIMESTAMPTZ -> result.getObject(column, OffsetDateTime.class);
      default -> result.getObject(column);
    };
  }
}
