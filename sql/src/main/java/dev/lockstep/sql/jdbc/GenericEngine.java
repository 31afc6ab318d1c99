package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.jdbc.ResultRows.Ending;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.GregorianCalendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session on any database, using only standard JDBC calls. Not thread-safe. */
final class GenericEngine extends ReadOnlyEngine {
  private static final int FETCHED_ROWS = 1000;

  private final JdbcUrl url;
  private final GenericDialect dialect;
  private boolean givesJavaTime = true;

  private GenericEngine(Connection connection, JdbcUrl url, Connectors run) throws SQLException {
    super(connection, run);
    this.url = url;
    this.dialect =
        new GenericDialect(
            requireNonNullElse(connection.getMetaData().getIdentifierQuoteString(), ""));
  }

  static GenericEngine open(JdbcUrl url, Connectors run) {
    try {
      Connection connection = Drivers.connect(url);
      try {
        prepare(connection);
        return new GenericEngine(connection, url, run);
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw url.translate(e);
    }
  }

  /**
   * Makes the session read-only, and turns auto-commit off, because many drivers stream a result
   * only inside a transaction.
   */
  private static void prepare(Connection connection) throws SQLException {
    try {
      connection.setReadOnly(true);
    } catch (SQLException ignored) {
      // Read-only is only a hint, which some drivers reject. No statement writes anyway.
    }
    DatabaseMetaData metadata = connection.getMetaData();
    if (metadata.supportsTransactions()) {
      if (connection.getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED
          && metadata.supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_COMMITTED)) {
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      }
      connection.setAutoCommit(false);
    }
  }

  Connection session() {
    return connection;
  }

  JdbcUrl url() {
    return url;
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return url.translate(failure);
  }

  @Override
  public boolean mayMissRows() {
    return true;
  }

  @Override
  protected Statement statement() throws SQLException {
    Statement statement = super.statement();
    statement.setFetchSize(FETCHED_ROWS);
    return statement;
  }

  /** Ends the transaction after each statement, so that the next read sees current data. */
  @Override
  protected void end(Statement statement, Ending ending) throws SQLException {
    statement.close();
    endTransaction();
  }

  private void endTransaction() throws SQLException {
    if (!connection.isClosed() && !connection.getAutoCommit()) {
      connection.rollback();
    }
  }

  @Override
  public void close() {
    try {
      endTransaction();
    } catch (SQLException ignored) {
      // Nothing was written. The rollback is only needed because Derby and Db2 cannot close a
      // connection inside a transaction.
    }
    super.close();
  }

  @Override
  public List<Row> first(String sql, int rows) {
    return withResult(sql, rows, this::rows);
  }

  @Override
  public Row scalars(List<String> queries) {
    List<@Nullable String> values = new ArrayList<>();
    queries.forEach(sql -> values.add(query(sql).get(0).textOrNull(0)));
    return new Row(values);
  }

  /** Skips the rows on the client, because no OFFSET syntax works in every database. */
  @Override
  public @Nullable String valueAtOffset(String sql, long skipped) {
    List<Row> found =
        withResult(
            sql + " ORDER BY 1",
            skipped < Integer.MAX_VALUE ? (int) skipped + 1 : 0,
            result -> {
              for (long passed = 0; result.next(); passed++) {
                if (passed == skipped) {
                  return List.of(row(result, columns(result.getMetaData())));
                }
              }
              return List.of();
            });
    return found.isEmpty() ? null : found.get(0).textOrNull(0);
  }

  @Override
  protected ColumnType type(ResultSetMetaData metadata, int column) throws SQLException {
    return GenericTypes.of(metadata, column);
  }

  @Override
  protected boolean canRead(ColumnType type) {
    return type.kind() != Kind.OTHER;
  }

  @Override
  protected @Nullable Object fetch(ResultSet result, int column, ColumnType type)
      throws SQLException {
    Kind kind = type.kind();
    if (kind != Kind.DATE && kind != Kind.TIME && kind != Kind.TIMESTAMP) {
      return super.fetch(result, column, type);
    }
    if (givesJavaTime) {
      try {
        return super.fetch(result, column, type);
      } catch (SQLException | AbstractMethodError older) {
        givesJavaTime = false;
      }
    }
    return calendarTime(result, column, kind);
  }

  /**
   * Reads a time from a driver older than JDBC 4.2. The calendar is UTC and purely Gregorian, so
   * that no zone or Julian date shifts the value.
   */
  @SuppressWarnings("JavaUtilDate")
  private static @Nullable Object calendarTime(ResultSet result, int column, Kind kind)
      throws SQLException {
    GregorianCalendar calendar = GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
    Timestamp stamp = result.getTimestamp(column, calendar);
    if (stamp == null) {
      return null;
    }
    LocalDateTime time = LocalDateTime.ofInstant(stamp.toInstant(), ZoneOffset.UTC);
    return kind == Kind.DATE ? time.toLocalDate() : kind == Kind.TIME ? time.toLocalTime() : time;
  }
}
