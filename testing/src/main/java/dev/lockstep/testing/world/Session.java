package dev.lockstep.testing.world;

import dev.lockstep.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;

/** Another program's lasting connection to the source. Not thread-safe. */
final class Session implements AutoCloseable {
  private final String name;
  private final Connection connection;

  /** The ids that its open transaction has changed, for which other writers would wait. */
  private final Set<Long> locked = new HashSet<>();

  private boolean inTransaction;

  Session(String name, TestDatabase database) {
    this.name = name;
    try {
      this.connection = database.connect();
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot connect " + name, e);
    }
  }

  void execute(String... sql) {
    try (Statement statement = connection.createStatement()) {
      for (String one : sql) {
        statement.execute(one);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Failed: " + String.join("; ", sql), e);
    }
  }

  /** A query's rows, such as {@code 1|paid|NULL}. */
  List<String> rows(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(Objects.toString(result.getString(column), "NULL"));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException("Failed: " + query, e);
    }
  }

  boolean finds(String query) {
    return !rows(query).isEmpty();
  }

  void begin() {
    execute("begin");
    inTransaction = true;
  }

  void lock(long id) {
    locked.add(id);
  }

  boolean hasLocked(long id) {
    return locked.contains(id);
  }

  /** Ends the transaction with "commit" or "rollback". */
  void end(String how) {
    execute(how);
    inTransaction = false;
    locked.clear();
  }

  boolean inTransaction() {
    return inTransaction;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot close " + name, e);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
