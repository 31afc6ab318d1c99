package dev.lockstep.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A SQLite file, which exists from the first connection to it. Thread-safe. */
final class SqliteFile extends TestDatabase {
  private final Path file;

  SqliteFile(Path file) {
    this.file = file;
  }

  @Override
  public String url() {
    return "sqlite:" + file;
  }

  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + file);
  }

  @Override
  public List<String> tables() {
    return rows(
        "select name from sqlite_schema where type = 'table' and name not glob 'sqlite_*' order by 1");
  }

  @Override
  public List<String> columns(String table) {
    return rows("select name from pragma_table_info('" + table + "') order by cid");
  }

  @Override
  public List<String> primaryKey(String table) {
    return rows("select name from pragma_table_info('" + table + "') where pk > 0 order by pk");
  }
}
