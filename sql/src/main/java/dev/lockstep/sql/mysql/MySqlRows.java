package dev.lockstep.sql.mysql;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;

/**
 * Streams rows from MySQL. Decimals and times are parsed from the server's text, because the driver
 * would convert times through a zone, and turn a zero date into NULL. Not thread-safe.
 */
final class MySqlRows implements Rows {
  private enum Form {
    INTEGER,
    DOUBLE,
    BYTES
  }

  private final MySqlEngine engine;
  private final Statement statement;
  private final ResultSet result;
  private final LongConsumer progress;
  private final ColumnType[] types;
  private final Form[] forms;
  private final boolean[] nulls;

  /** An integer, or the bits of a double. */
  private final long[] numbers;

  private final byte[][] strings;
  private long rows;
  private boolean ended;

  MySqlRows(MySqlEngine engine, Statement statement, ReadRequest request, List<ColumnType> as)
      throws SQLException {
    this.engine = engine;
    this.statement = statement;
    this.progress = request.progress();
    this.types = as.toArray(new ColumnType[0]);
    this.forms = as.stream().map(MySqlRows::form).toArray(Form[]::new);
    this.nulls = new boolean[types.length];
    this.numbers = new long[types.length];
    this.strings = new byte[types.length][];
    // Fetch one row at a time: rows can be of any size, and the socket buffers them anyway.
    statement.setFetchSize(1);
    this.result =
        statement.executeQuery(
            request.project(
                i -> exported(ReadRequest.alias(i), request.columns().get(i).type(), types[i])));
  }

  private static Form form(ColumnType type) {
    if (type.kind().isInteger() || type.kind() == Kind.BOOLEAN) {
      return Form.INTEGER;
    }
    return type.kind().isFloat() ? Form.DOUBLE : Form.BYTES;
  }

  /**
   * Returns the SELECT expression for a column. Floats become doubles, which are printed with all
   * their digits. Text in other character sets is converted explicitly, because only then does the
   * server warn of lost characters.
   */
  private String exported(String value, ColumnType from, ColumnType as) {
    MySqlDialect dialect = engine.dialect();
    String plain = dialect.canonical(value, from);
    if (as.kind() == Kind.TEXT && from.kind() != Kind.TEXT) {
      return dialect.asText(value, from);
    }
    return switch (as.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, BYTES -> plain;
      case REAL, DOUBLE -> value + " * 1e0";
      case DECIMAL, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> "CAST(" + plain + " AS BINARY)";
      default -> MySqlTypes.collationOf(from).startsWith("utf8") ? value : dialect.asText(value);
    };
  }

  @Override
  public boolean next() {
    if (++rows % JdbcEngine.PROGRESS_ROWS == 0) {
      progress.accept(rows);
    }
    try {
      if (!result.next()) {
        ended = true;
        MySqlFailures.refuseWarnings(
            engine.address(),
            statement,
            MySqlFailures.NOT_COMPUTED::contains,
            "Fix the value, or the SQL that converts it.");
        return false;
      }
      for (int column = 0; column < forms.length; column++) {
        switch (forms[column]) {
          case INTEGER -> numbers[column] = result.getLong(column + 1);
          case DOUBLE -> numbers[column] = Double.doubleToRawLongBits(result.getDouble(column + 1));
          case BYTES -> strings[column] = result.getBytes(column + 1);
        }
        nulls[column] = result.wasNull();
      }
      return true;
    } catch (SQLException e) {
      throw engine.translate(e);
    }
  }

  @Override
  public boolean isNull(int column) {
    return nulls[column];
  }

  @Override
  public long asLong(int column) {
    ColumnType type = types[column];
    long number = numbers[column];
    return switch (type.kind()) {
      case BOOLEAN -> fitting(number == 0 || number == 1, column);
      case SMALLINT -> fitting(number == (short) number, column);
      case INTEGER -> fitting(number == (int) number, column);
      case DECIMAL -> MySqlTextParser.unscaled(strings[column], type);
      case DATE -> MySqlTextParser.day(strings[column]);
      case TIME -> MySqlTextParser.time(strings[column], type);
      case TIMESTAMP, TIMESTAMPTZ -> MySqlTextParser.timestamp(strings[column]);
      default -> number;
    };
  }

  private long fitting(boolean fits, int column) {
    if (!fits) {
      throw new BadValueException(
          Long.toString(numbers[column]),
          "which is not a valid " + types[column].kind().name().toLowerCase(Locale.ROOT));
    }
    return numbers[column];
  }

  @Override
  public double asDouble(int column) {
    return Double.longBitsToDouble(numbers[column]);
  }

  @Override
  public byte[] asBytes(int column) {
    return types[column].kind() == Kind.BYTES
        ? strings[column]
        : MySqlTextParser.utf8(strings[column]);
  }

  @Override
  public void close() {
    if (!ended) {
      engine.abort();
      return;
    }
    engine.call(
        () -> {
          statement.close();
          return this;
        });
  }
}
