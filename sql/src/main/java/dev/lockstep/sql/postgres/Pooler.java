package dev.lockstep.sql.postgres;

import dev.lockstep.text.Errors;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Detects a connection pooler, such as PgBouncer, in transaction mode. A writer cannot use one: its
 * advisory lock and temporary tables belong to the server session, which such a pooler hands to
 * other clients between transactions.
 */
final class Pooler {
  /** Other clients affect which session a query gets, so a single trial can miss the sharing. */
  private static final int TRIALS = 5;

  private static final int TIMEOUT_MILLISECONDS = 2_000;

  private Pooler() {}

  static void refuseTransactionMode(PostgresAddress address, Connection connection)
      throws SQLException {
    if (sharesSessions(address, connection)) {
      throw Errors.refused(
          "%s is a connection pooler in transaction mode. A destination needs a session of its own,"
              + " for its lock and its temporary tables. Use the server's own port, or a pool in"
              + " session mode.",
          address);
    }
  }

  /** True if the connection's server process changes, or also serves a second connection. */
  private static boolean sharesSessions(PostgresAddress address, Connection connection)
      throws SQLException {
    long first = backend(connection);
    try (Connection second = PostgresConnections.open(address)) {
      second.setNetworkTimeout(Runnable::run, TIMEOUT_MILLISECONDS);
      for (int trial = 0; trial < TRIALS; trial++) {
        if (backend(second) == first || backend(connection) != first) {
          return true;
        }
      }
    } catch (SQLException e) {
      // A full pool in session mode makes the second connection wait until the first one closes.
      if (!(e.getCause() instanceof SocketTimeoutException)) {
        throw e;
      }
    }
    return backend(connection) != first;
  }

  private static long backend(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      row.next();
      return row.getLong(1);
    }
  }
}
