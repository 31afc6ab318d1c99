package dev.lockstep.given;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC result as rows. It can be read once, so a run that loses its connection is not retried.
 */
public final class ResultSetRows implements GivenRows {

  private final ResultSet result;
  private final List<Column> columns = new ArrayList<>();
  private boolean opened;

  private ResultSetRows(ResultSet result) {
    this.result = result;
  }

  /** Refuses a column of a type that JDBC gives no exact Java value for. */
  public static GivenRows of(ResultSet result) {
    ResultSetRows rows = new ResultSetRows(result);
    try {
      ResultSetMetaData metadata = result.getMetaData();
      for (int i = 1; i <= metadata.getColumnCount(); i++) {
        rows.columns.add(new Column(metadata.getColumnLabel(i), type(metadata, i)));
      }
    } catch (SQLException e) {
      throw unreadable(e);
    }
    return rows;
  }

  private static ColumnType type(ResultSetMetaData metadata, int column) throws SQLException {
    String name = metadata.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    int precision = metadata.getPrecision(column);
    int scale = metadata.getScale(column);
    Kind kind =
        switch (metadata.getColumnType(column)) {
          case Types.BOOLEAN -> Kind.BOOLEAN;
          case Types.BIT -> precision <= 1 ? Kind.BOOLEAN : Kind.OTHER;
          case Types.TINYINT, Types.SMALLINT -> Kind.SMALLINT;
          case Types.INTEGER -> Kind.INTEGER;
          case Types.BIGINT -> Kind.BIGINT;
          case Types.DECIMAL, Types.NUMERIC -> Kind.DECIMAL;
          case Types.REAL -> Kind.REAL;
          case Types.FLOAT, Types.DOUBLE -> Kind.DOUBLE;
          case Types.CHAR,
              Types.VARCHAR,
              Types.LONGVARCHAR,
              Types.CLOB,
              Types.NCHAR,
              Types.NVARCHAR,
              Types.LONGNVARCHAR,
              Types.NCLOB ->
              Kind.TEXT;
          case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Kind.BYTES;
          case Types.DATE -> Kind.DATE;
          // PostgreSQL's driver reports its zoned types as zoneless ones.
          case Types.TIME -> name.equals("timetz") ? Kind.OTHER : Kind.TIME;
          case Types.TIMESTAMP -> name.equals("timestamptz") ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
          case Types.TIMESTAMP_WITH_TIMEZONE -> Kind.TIMESTAMPTZ;
          default ->
              name.equals("uuid") ? Kind.UUID : name.startsWith("json") ? Kind.JSON : Kind.OTHER;
        };
    if (kind == Kind.OTHER) {
      throw Errors.refused(
          "The result's column \"%s\" is of type %s, which cannot be read exactly. Cast it to text"
              + " in the query.",
          metadata.getColumnLabel(column), name);
    }
    boolean sized =
        precision > 0 && precision <= ColumnType.COMMON_DIGITS && scale >= 0 && scale <= precision;
    return kind == Kind.DECIMAL && sized
        ? JavaTypes.decimal(precision - scale, scale)
        : JavaTypes.type(kind);
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public Iterator<List<@Nullable Object>> open() {
    if (opened) {
      throw Errors.failed(
          "The run was interrupted, and a ResultSet cannot be read twice. Run its query and the upsert again.");
    }
    opened = true;
    return Stream.generate(this::next).takeWhile(row -> !row.isEmpty()).iterator();
  }

  /** Empty at the end. */
  private List<@Nullable Object> next() {
    List<@Nullable Object> row = new ArrayList<>();
    try {
      for (int i = result.next() ? 0 : columns.size(); i < columns.size(); i++) {
        row.add(value(i + 1, columns.get(i).type().kind()));
      }
    } catch (SQLException e) {
      throw unreadable(e);
    }
    return row;
  }

  /** Times as java.time values: the java.sql ones shift with the JVM's zone. */
  private @Nullable Object value(int column, Kind kind) throws SQLException {
    return switch (kind) {
      case TEXT, JSON, UUID -> result.getString(column);
      case BYTES -> result.getBytes(column);
      case DATE -> result.getObject(column, LocalDate.class);
      case TIME -> result.getObject(column, LocalTime.class);
      case TIMESTAMP -> result.getObject(column, LocalDateTime.class);
      case TIMESTAMPTZ -> result.getObject(column, OffsetDateTime.class);
      default -> result.getObject(column);
    };
  }

  private static LockstepException unreadable(SQLException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED, "Cannot read the ResultSet: " + cause.getMessage(), cause);
  }
}
