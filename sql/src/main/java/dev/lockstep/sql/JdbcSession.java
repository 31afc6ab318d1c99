package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Base class for an engine that runs its queries on one JDBC connection, which it owns and closes.
 * Not thread-safe.
 */
public abstract class JdbcSession implements SourceEngine, AutoCloseable {
  /** The number of rows between two progress reports. */
  public static final int PROGRESS_ROWS = 1 << 14;

  /** Work that talks to the driver. */
  public interface Call<T> {
    T call() throws SQLException;
  }

  protected final Connection connection;
  private final Connection unwatched;
  private volatile @Nullable Statement lastStatement;
  private boolean released;
  private volatile boolean reusable = true;

  protected JdbcSession(Connection connection) {
    this.unwatched = connection;
    this.connection = FailurePoints.watched(connection, getClass());
  }

  /** Converts a driver's exception into a failure of the right kind, with a message for users. */
  public abstract LockstepException translate(SQLException failure);

  /** Runs driver code and translates its exceptions. All driver calls must go through here. */
  public <T> T call(Call<T> work) {
    try {
      return work.call();
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  /**
   * Builds the object that will own this newly opened engine. If that fails, closes the engine,
   * because its session would otherwise keep its locks.
   */
  public <T> T handOver(Supplier<T> owner) {
    try {
      return owner.get();
    } catch (RuntimeException e) {
      preventReuse();
      close();
      throw e;
    }
  }

  protected Statement statement() throws SQLException {
    return cancellable(connection.createStatement());
  }

  /** Makes this the statement that {@link #cancel} stops. */
  public <T extends Statement> T cancellable(T statement) {
    lastStatement = statement;
    return statement;
  }

  /** Runs a statement. A source may use this only to change its session's settings. */
  protected long execute(String sql) {
    return call(
        () -> {
          try (Statement statement = statement()) {
            return statement.execute(sql) ? 0 : statement.getLargeUpdateCount();
          }
        });
  }

  protected void beginTransaction() {
    execute("BEGIN");
  }

  protected void commit() {
    execute("COMMIT");
  }

  protected void rollback() {
    execute("ROLLBACK");
  }

  /**
   * Runs work in one transaction, which is rolled back if the work throws.
   *
   * @param explain may replace a failure of COMMIT, before the rollback
   */
  protected final void transaction(Runnable work, UnaryOperator<LockstepException> explain) {
    beginTransaction();
    try {
      work.run();
      commit(explain);
    } catch (RuntimeException e) {
      try {
        rollback();
      } catch (LockstepException alreadyOver) {
        e.addSuppressed(alreadyOver);
      }
      throw e;
    }
  }

  final void commit(UnaryOperator<LockstepException> explain) {
    try {
      commit();
    } catch (LockstepException e) {
      throw explain.apply(e);
    }
  }

  @Override
  public List<Row> query(String sql) {
    return call(
        () -> {
          try (Statement statement = statement();
              ResultSet result = statement.executeQuery(sql)) {
            return textRows(result);
          }
        });
  }

  /** Reads the rest of a small result, as text. */
  public static List<Row> textRows(ResultSet result) throws SQLException {
    int width = result.getMetaData().getColumnCount();
    List<Row> rows = new ArrayList<>();
    while (result.next()) {
      List<@Nullable String> values = new ArrayList<>(width);
      for (int column = 1; column <= width; column++) {
        values.add(result.getString(column));
      }
      rows.add(new Row(values));
    }
    return rows;
  }

  /** The first column of a query's rows. */
  public List<String> texts(String sql) {
    return Sql.each(query(sql), row -> row.text(0));
  }

  public static List<ColumnType> types(List<Column> columns) {
    return columns.stream().map(Column::type).toList();
  }

  @Override
  public final void cancel() {
    // The request may reach the server late, and must not stop another table's statement.
    preventReuse();
    try {
      cancelStatement();
    } catch (SQLException ignored) {
      // The statement or its connection has ended already.
    }
  }

  /** Asks the server to stop the running statement. Called from another thread. */
  protected void cancelStatement() throws SQLException {
    Statement statement = lastStatement;
    if (statement != null) {
      statement.cancel();
    }
  }

  /** After a failure the next attempt needs a new connection, which may reach another server. */
  protected final void preventReuse() {
    reusable = false;
  }

  /**
   * Gives the connection back to a pool, or closes it if it has met a failure.
   *
   * @param reset releases the session's locks and temporary tables
   */
  protected final void release(ConnectionPool pool, Object key, Runnable reset) {
    if (!released) {
      released = true;
      if (reusable && succeeds(reset)) {
        pool.giveBack(key, unwatched);
      } else {
        disconnect();
      }
    }
  }

  private static boolean succeeds(Runnable reset) {
    try {
      reset.run();
      return true;
    } catch (LockstepException e) {
      return false;
    }
  }

  @Override
  public void close() {
    disconnect();
  }

  private void disconnect() {
    try {
      connection.close();
    } catch (SQLException ignored) {
      // Nothing can be lost: every commit was confirmed, and the server rolls back the rest.
    }
  }
}
