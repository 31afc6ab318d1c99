package dev.lockstep.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Another program's transaction, which stays open until the test commits it. */
public final class OpenTransaction implements AutoCloseable {
  private final Connection connection;

  /** Begins it with these statements. */
  public OpenTransaction(TestDatabase database, String... sql) throws SQLException {
    connection = database.connect();
    connection.setAutoCommit(false);
    execute(sql);
  }

  public void execute(String... sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String one : sql) {
        statement.execute(one);
      }
    }
  }

  /** The session stays, with whatever it has cached. */
  public void commit() throws SQLException {
    connection.commit();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
