package dev.lockstep.testing;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A SQLite file, which exists from the first connection to it. Thread-safe. */
final class SqliteFile extends TestDatabase {
  private final Path file;

  SqliteFile(Path file) {
    this.file = file;
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.NAN, Ability.INFINITE_TIMES);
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

  @Override
  public List<String> types(String table) {
    return rows("select lower(type) from pragma_table_info('" + table + "') order by cid");
  }

  @Override
  public String zonedTimeType() {
    return "timestamptz text";
  }

  @Override
  public List<String> tablesIndexedBy(String index) {
    return rows(
        "select tbl_name from sqlite_schema where type = 'index' and name = '" + index + "'");
  }

  /** Spells booleans, decimals and times as DuckDB does, by their columns' declared types. */
  @Override
  protected String text(ResultSet result, int column) throws SQLException {
    ResultSetMetaData declared = result.getMetaData();
    String text = result.getString(column);
    return switch (declared.getColumnTypeName(column)) {
      case "BOOLEAN" -> Map.of("0", "false", "1", "true").getOrDefault(text, text);
      case "NUMERIC" ->
          new BigDecimal(text)
              .setScale(Math.max(declared.getScale(column), new BigDecimal(text).scale()))
              .toPlainString();
      case "TIMESTAMP" -> text.contains(":") ? text : text + " 00:00:00";
      case "TIMESTAMPTZ TEXT" -> text.replace("+00:00", "+00");
      default -> text;
    };
  }
}
