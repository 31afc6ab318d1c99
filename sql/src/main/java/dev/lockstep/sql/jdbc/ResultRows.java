package dev.lockstep.sql.jdbc;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Streams rows from a JDBC result set, holding one at a time. Not thread-safe. */
public final class ResultRows extends ObjectRows {
  /** How far a result was read. */
  public enum Ending {
    COMPLETE,
    EARLY
  }

  /** Fetches a value from the current row of a result, whose columns count from 1. */
  public interface ValueReader {
    @Nullable Object read(ResultSet result, int column) throws SQLException;
  }

  /** Closes the statement that the rows come from. */
  public interface Closer {
    void close(Ending ending) throws SQLException;
  }

  private final JdbcSession engine;
  private final List<ValueReader> readers;
  private final Closer closer;
  private final ResultSet result;
  private boolean ended;

  public ResultRows(
      JdbcSession engine,
      ResultSet result,
      ReadRequest request,
      List<ColumnType> as,
      Function<ColumnType, ValueReader> reader,
      Closer closer) {
    super(request, as);
    this.engine = engine;
    this.readers = request.columns().stream().map(Column::type).map(reader).toList();
    this.closer = closer;
    this.result = result;
  }

  @Override
  protected boolean fetch() {
    return engine.call(
        () -> {
          ended = ended || !result.next();
          for (int column = 0; !ended && column < values.length; column++) {
            values[column] = readers.get(column).read(result, column + 1);
          }
          return !ended;
        });
  }

  @Override
  public void close() {
    engine.call(
        () -> {
          closer.close(ended ? Ending.COMPLETE : Ending.EARLY);
          return this;
        });
  }
}
