package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.types.ColumnType;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Streams rows from a JDBC result set, holding one at a time. Not thread-safe. */
final class ResultRows implements Rows {
  private final ReadOnlyEngine engine;
  private final Statement statement;
  private final ResultSet result;
  private final ReadRequest request;
  private final ColumnType[] declared;
  private final ColumnType[] landing;
  private final @Nullable Object[] values;
  private long rows;
  private boolean ended;

  ResultRows(
      ReadOnlyEngine engine,
      Statement statement,
      ResultSet result,
      ReadRequest request,
      List<ColumnType> as) {
    this.engine = engine;
    this.statement = statement;
    this.result = result;
    this.request = request;
    this.declared = JdbcSession.types(request.columns()).toArray(new ColumnType[0]);
    this.landing = as.toArray(new ColumnType[0]);
    this.values = new Object[declared.length];
  }

  @Override
  public boolean next() {
    if (++rows % JdbcSession.PROGRESS_ROWS == 0) {
      request.progress().accept(rows);
    }
    return engine.call(
        () -> {
          ended = ended || !result.next();
          for (int column = 0; !ended && column < values.length; column++) {
            values[column] = engine.fetchRead(result, column + 1, declared[column]);
          }
          return !ended;
        });
  }

  @Override
  public boolean isNull(int column) {
    return values[column] == null;
  }

  private Object value(int column) {
    Object value = requireNonNull(values[column]);
    if (value instanceof BadValueException bad) {
      throw bad;
    }
    return value;
  }

  @Override
  public long asLong(int column) {
    return JdbcValues.asLong(value(column), declared[column], landing[column]);
  }

  @Override
  public double asDouble(int column) {
    return JdbcValues.asDouble(value(column), landing[column]);
  }

  @Override
  public byte[] asBytes(int column) {
    return JdbcValues.asBytes(value(column), declared[column], landing[column]);
  }

  @Override
  public void close() {
    engine.call(
        () -> {
          engine.end(
              statement, ended ? ReadOnlyEngine.Ending.COMPLETE : ReadOnlyEngine.Ending.EARLY);
          return this;
        });
  }
}
