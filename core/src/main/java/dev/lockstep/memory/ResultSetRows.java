package dev.lockstep.memory;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC result as rows. It can be read once, so a run that loses its connection is not retried.
 */
public final class ResultSetRows implements MemoryRows {

  private final ResultSet result;
  private final List<Column> columns = new ArrayList<>();
  private boolean opened;

  private ResultSetRows(ResultSet result) {
    this.result = result;
  }

  /** Refuses a column of a type that JDBC gives no exact Java value for. */
  public static MemoryRows of(ResultSet result) {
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
    Kind kind = JdbcKinds.of(metadata, column);
    if (kind == Kind.OTHER) {
      throw Errors.refused(
          "The result's column \"%s\" is of type %s, which cannot be read exactly. Cast it to text"
              + " in the query.",
          metadata.getColumnLabel(column), name);
    }
    boolean sized =
        precision > 0
            && precision <= ColumnType.MAX_PORTABLE_DIGITS
            && scale >= 0
            && scale <= precision;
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

  /** Returns the next row, or an empty list at the end. */
  private List<@Nullable Object> next() {
    List<@Nullable Object> row = new ArrayList<>();
    try {
      for (int i = result.next() ? 0 : columns.size(); i < columns.size(); i++) {
        row.add(JdbcKinds.fetch(result, i + 1, columns.get(i).type().kind()));
      }
    } catch (SQLException e) {
      throw unreadable(e);
    }
    return row;
  }

  private static LockstepException unreadable(SQLException cause) {
    return new LockstepException(
        LockstepException.Kind.FAILED,
        "Cannot read the ResultSet: " + Message.sensitive(String.valueOf(cause.getMessage())),
        cause);
  }
}
