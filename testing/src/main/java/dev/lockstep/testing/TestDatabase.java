package dev.lockstep.testing;

import dev.lockstep.Pipeline;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * A fresh, empty database, read and written with plain JDBC in the time zone UTC. Each call opens
 * its own connection, so that a database file is free for Lockstep in between. Thread-safe.
 */
public abstract class TestDatabase implements AutoCloseable {
  private static final AtomicInteger CREATED = new AtomicInteger();

  protected TestDatabase() {}

  /** A database on the {@link PostgresServer#shared shared server}. */
  public static PostgresDatabase postgres() {
    return postgres(PostgresServer.shared());
  }

  public static PostgresDatabase postgres(PostgresServer server) {
    return PostgresDatabase.create(server, nextName());
  }

  /** A database on the shared MariaDB server. */
  public static MariaDbDatabase mariadb() {
    return mariadb(MariaDbServer.shared());
  }

  public static MariaDbDatabase mariadb(MariaDbServer server) {
    return new MariaDbDatabase(server, nextName());
  }

  public static TestDatabase duckdb(Path dir) {
    return new DuckDbFile(dir.resolve(nextName() + ".duckdb").toAbsolutePath());
  }

  public static TestDatabase sqlite(Path dir) {
    return new SqliteFile(dir.resolve(nextName() + ".sqlite").toAbsolutePath());
  }

  public static TestDatabase h2() {
    return new H2InMemory(nextName());
  }

  /**
   * Iceberg tables, read and written by PyIceberg. Their SQL is DuckDB's, without views or indexes.
   */
  public static TestDatabase iceberg(Path dir) {
    return lake(dir, IcebergTables::new);
  }

  /** Delta tables, read and written by delta-rs; otherwise as {@link #iceberg}. */
  public static TestDatabase delta(Path dir) {
    return lake(dir, DeltaTables::new);
  }

  /**
   * Like {@link #delta}, with a change feed, deletion vectors and row tracking. A table that a test
   * creates also has {@code varchar(n)} for text, and an identity column that reads leave out.
   */
  public static TestDatabase deltaWithFeatures(Path dir) {
    return lake(dir, DeltaTables::withFeatures);
  }

  /** Parquet folders, read and written by plain DuckDB; otherwise as {@link #iceberg}. */
  public static TestDatabase parquet(Path dir) {
    return lake(dir, ParquetTables::new);
  }

  /**
   * Tables of the format {@code iceberg}, {@code delta} or {@code parquet} in an object store,
   * whose folder is closed with them. Their readers go to the server where they can, and else to a
   * copy in {@code dir}.
   */
  public static TestDatabase inStore(String format, ObjectFolder objects, Path dir) {
    Place place = new LocalCopy(objects, dir.resolve(nextName()).toAbsolutePath());
    return switch (format) {
      case "iceberg" -> new LakeFolder(place, new IcebergTables(place));
      case "delta" -> new LakeFolder(place, new DeltaTables(place));
      case "parquet" -> new LakeFolder(place, new ParquetTables(place));
      default -> throw new IllegalArgumentException(format);
    };
  }

  /** The destination that a URL's scheme names. */
  public static TestDatabase of(String scheme, Path dir) {
    return switch (scheme) {
      case "postgresql" -> postgres();
      case "mariadb" -> mariadb();
      case "sqlite" -> sqlite(dir);
      case "h2" -> h2();
      case "duckdb" -> duckdb(dir);
      case "iceberg" -> iceberg(dir);
      case "delta" -> delta(dir);
      case "parquet" -> parquet(dir);
      default -> throw new IllegalArgumentException(scheme);
    };
  }

  /** The endpoint, as Lockstep spells it. */
  public abstract String url();

  /**
   * False if nothing keeps a second run from starting on a table, and only one of them can commit.
   */
  public boolean hasLocks() {
    return true;
  }

  public final boolean lacks(Ability ability) {
    return missingAbilities().contains(ability);
  }

  protected Set<Ability> missingAbilities() {
    return Set.of();
  }

  /** Changes a column's type as a user would, after a sync has refused to with this error. */
  public void changeTypeByHand(String table, String column, String error) {
    throw new UnsupportedOperationException("A sync can change any type here");
  }

  /** Adds the storage settings that Lockstep needs to reach it. */
  public Pipeline reachedBy(Pipeline pipeline) {
    return pipeline;
  }

  /** A new connection, which the caller closes. */
  public abstract Connection connect() throws SQLException;

  /** PostgreSQL's SQL in this engine's spelling, as far as the contract needs it. */
  public String spell(String sql) {
    return sql;
  }

  /** Runs the statements in order, each in its own transaction. */
  public void execute(String... sql) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String one : sql) {
        statement.execute(spell(one));
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Failed: " + String.join("; ", sql), e);
    }
  }

  /** A query's rows, such as {@code 1|paid|NULL}, each value in the engine's own text. */
  public final List<String> rows(String sql) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(asText(spell(sql)))) {
      List<String> rows = new ArrayList<>();
      int columns = result.getMetaData().getColumnCount();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= columns; column++) {
          row.add(result.getString(column) == null ? "NULL" : text(result, column));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException("Failed: " + sql, e);
    }
  }

  /** The names of all tables, Lockstep's own included, in alphabetical order. */
  public List<String> tables() {
    return rows(
        """
        select table_name from information_schema.tables
        where table_type = 'BASE TABLE' and table_schema not in ('pg_catalog', 'information_schema')
        order by 1
        """);
  }

  /** A table's column names, in the table's order. */
  public List<String> columns(String table) {
    return aboutColumns("column_name", table);
  }

  /** The types of a table's columns, in the table's order. */
  public List<String> types(String table) {
    return aboutColumns("lower(data_type)", table);
  }

  private List<String> aboutColumns(String value, String table) {
    return rows(
        """
        select %s from information_schema.columns
        where table_schema = current_schema() and table_name = '%s' order by ordinal_position
        """
            .formatted(value, table));
  }

  /** How {@link #types} spells the type of an instant. */
  public String zonedTimeType() {
    return "timestamp with time zone";
  }

  /** The tables that have an index of this name. */
  public List<String> tablesIndexedBy(String index) {
    return rows("select tablename from pg_indexes where indexname = '" + index + "'");
  }

  /** The columns of a table's primary key, in the key's order; empty if it has none. */
  public List<String> primaryKey(String table) {
    return rows(
        """
        select column_name
        from information_schema.table_constraints
        join information_schema.key_column_usage using (table_schema, table_name, constraint_name)
        where constraint_type = 'PRIMARY KEY' and table_name = '%s'
        order by ordinal_position
        """
            .formatted(table));
  }

  /** The state of each table that has any, in alphabetical order. */
  public List<StoredState> states() {
    return rows("select table_name, format_version, state from _lockstep_state order by 1").stream()
        .map(row -> row.split("\\|", 3))
        .map(row -> new StoredState(row[0], Long.parseLong(row[1]), row[2]))
        .toList();
  }

  /** Whether a table is one that Lockstep keeps for a target between runs. */
  public boolean holdsState(String name, String target) {
    return name.matches("_lockstep_(state|runs|files|deleted_\\w+|" + target + ")");
  }

  /** Makes a table's state claim another format version. */
  public void setStateFormat(String table, int version) {
    execute(
        "update _lockstep_state set format_version = %s where table_name = '%s'"
            .formatted(version, table));
  }

  /** A table format's files for a table, each with its size and time. A database lists none. */
  public List<String> filesOf(String table) {
    return List.of();
  }

  /**
   * Copies everything, Lockstep's state included, and returns the action that restores the copy. A
   * database has one copy at a time.
   */
  public Runnable backUp() {
    return Folders.backUp(Path.of(url().substring(url().indexOf(':') + 1)));
  }

  /** Makes a source lose the changes that it has logged so far. */
  public void discardLog() {
    throw new UnsupportedOperationException("This database has no log");
  }

  /** Drops a server's database. A file goes with the folder that the test gave. */
  @Override
  public void close() {}

  /** The query that {@link #rows} sends in place of this one. */
  protected String asText(String query) {
    return query;
  }

  /** How {@link #rows} spells a value that is not NULL. */
  protected String text(ResultSet result, int column) throws SQLException {
    return result.getString(column);
  }

  protected static Connection inUtc(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("set time zone 'UTC'");
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private static TestDatabase lake(Path dir, Function<Place, TableFormat> format) {
    Place place = new Place.Local(dir.resolve(nextName()).toAbsolutePath());
    return new LakeFolder(place, format.apply(place));
  }

  private static String nextName() {
    return "db" + CREATED.incrementAndGet();
  }
}
