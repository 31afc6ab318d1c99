package dev.lockstep.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An in-memory DuckDB that holds a format's tables as its independent reader gives them. A table is
 * read again when its files change. Thread-safe.
 */
final class Mirror implements AutoCloseable {
  private final String url = "jdbc:duckdb:memory:" + UUID.randomUUID();
  private final Map<String, List<String>> stamps = new HashMap<>();
  private final TableFormat format;
  private final Path spareFolder;

  /** The database lasts as long as one connection to it does. */
  private @Nullable Connection keeper;

  Mirror(TableFormat format, Path spareFolder) {
    this.format = format;
    this.spareFolder = spareFolder;
  }

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** A new connection, to the tables as they are now. What it changes is lost when it closes. */
  synchronized Connection connect() throws SQLException {
    if (keeper == null) {
      keeper = open();
    }
    try (Statement statement = keeper.createStatement()) {
      refresh(statement);
    }
    Connection connection = TestDatabase.inUtc(open());
    connection.setAutoCommit(false);
    return connection;
  }

  /** A new name for a Parquet file, outside the tables. */
  Path spareFile() {
    Folders.create(spareFolder);
    return spareFolder.resolve(UUID.randomUUID() + ".parquet");
  }

  @Override
  public synchronized void close() {
    try {
      if (keeper != null) {
        keeper.close();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void refresh(Statement statement) throws SQLException {
    Map<String, Path> tables = format.tables();
    for (String table : List.copyOf(stamps.keySet())) {
      if (!tables.containsKey(table)) {
        statement.execute("drop table " + quote(table));
        stamps.remove(table);
      }
    }
    for (Map.Entry<String, Path> table : tables.entrySet()) {
      List<String> stamp = Folders.stamp(table.getValue());
      if (!stamp.equals(stamps.get(table.getKey()))) {
        String files = format.read(table.getKey(), spareFile()).files();
        statement.execute(
            "create or replace table %s as from read_parquet(%s)"
                .formatted(quote(table.getKey()), literal(files)));
        stamps.put(table.getKey(), stamp);
      }
    }
  }

  private Connection open() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("threads", "1");
    settings.setProperty("autoinstall_known_extensions", "false");
    return DriverManager.getConnection(url, settings);
  }
}
