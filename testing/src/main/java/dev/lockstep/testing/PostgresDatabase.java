package dev.lockstep.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A database of its own on the test JVM's PostgreSQL server. Thread-safe. */
public final class PostgresDatabase extends TestDatabase {
  private final PostgresServer server;
  private final String name;

  PostgresDatabase(PostgresServer server, String name) {
    this.server = server;
    this.name = name;
    try {
      server.createDatabase(name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot create " + name, e);
    }
  }

  @Override
  public String url() {
    return urlWithPassword(server.password());
  }

  public String urlWithPassword(String password) {
    return endpoint(password, server.port());
  }

  public String urlThrough(CuttingProxy proxy) {
    return endpoint(server.password(), proxy.port());
  }

  @Override
  public Connection connect() throws SQLException {
    return inUtc(server.connect(name));
  }

  @Override
  public void close() {
    try {
      server.dropDatabase(name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot drop " + name, e);
    }
  }

  /** Spells booleans as DuckDB does, not as t and f. */
  @Override
  String text(ResultSet result, int column) throws SQLException {
    return result.getObject(column) instanceof Boolean value
        ? value.toString()
        : result.getString(column);
  }

  private String endpoint(String password, int port) {
    return "postgresql://%s:%s@%s:%s/%s"
        .formatted(PostgresServer.USER, password, PostgresServer.HOST, port, name);
  }
}
