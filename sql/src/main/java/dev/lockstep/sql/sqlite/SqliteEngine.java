package dev.lockstep.sql.sqlite;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.Capabilities;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.sql.TextValues;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One SQLite session. Not thread-safe. */
final class SqliteEngine extends JdbcEngine {
  enum Access {
    READ,
    WRITE,
    /** Uses an empty in-memory database in place of a file that does not exist. */
    NONE
  }

  private static final int CACHE_KIB = 64 << 10;

  private final Path file;
  private @Nullable Lock writerLock;
  private @Nullable Connection lock;
  private Instant began = Instant.now();

  private SqliteEngine(Path file, Connection connection) {
    super(connection);
    this.file = file;
  }

  static SqliteEngine open(Path file, Access access) {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(access == Access.READ);
    config.setBusyTimeout((int) DestinationTable.LOCK_WAIT.toMillis());
    config.setGetGeneratedKeys(false);
    config.enforceForeignKeys(true);
    try {
      Connection connection =
          config.createConnection(
              access == Access.NONE ? "jdbc:sqlite::memory:" : "jdbc:sqlite:" + file.toUri());
      SqliteFunctions.defineIn(connection);
      return new SqliteEngine(file, connection);
    } catch (SQLException e) {
      throw SqliteFailures.translate(file, e);
    }
  }

  /** Acquires a lock that {@link #close} releases. Both must be called on the same thread. */
  void holdUntilClosed(Lock other) {
    other.lock();
    writerLock = other;
  }

  /**
   * Tries to become the only run that writes to the file. It takes an exclusive SQLite lock on an
   * empty file beside it, because a lock on the database itself would end at each commit or block
   * readers.
   */
  boolean tryLock() {
    if (lock != null) {
      return true;
    }
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(0);
    try {
      Connection side =
          config.createConnection(
              "jdbc:sqlite:" + file.resolveSibling(file.getFileName() + "-lockstep").toUri());
      try (Statement statement = side.createStatement()) {
        statement.execute("PRAGMA journal_mode = MEMORY");
        statement.execute("BEGIN EXCLUSIVE");
        lock = side;
        return true;
      } finally {
        if (lock == null) {
          side.close();
        }
      }
    } catch (SQLException e) {
      if (SqliteFailures.isBusy(e)) {
        return false;
      }
      throw translate(e);
    }
  }

  /**
   * Changes double-quoted names to backticks. SQLite treats a misspelled name in double quotes as a
   * string, but reports an error for one in backticks.
   */
  static String strict(String sql) {
    return UserSql.requote(sql, SqliteDialect::inBackticks);
  }

  @Override
  public List<Row> query(String sql) {
    return super.query(strict(sql));
  }

  /** DDL keeps its standard double quotes, because SQLite stores its text in the schema. */
  @Override
  public long execute(String sql) {
    return super.execute(
        sql.startsWith("CREATE TABLE") || sql.startsWith("ALTER") ? sql : strict(sql));
  }

  @Override
  protected String begin() {
    return "BEGIN IMMEDIATE";
  }

  /**
   * Sets {@code legacy_alter_table}, so that a view on a dropped table does not make a rename fail.
   */
  @Override
  public void beginTransaction() {
    super.beginTransaction();
    began = Instant.now();
    execute("PRAGMA cache_size = -" + CACHE_KIB);
    execute("PRAGMA defer_foreign_keys = ON");
    execute("PRAGMA legacy_alter_table = ON");
  }

  /** The time of the current transaction, as a literal. */
  String now() {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, began);
    return dialect()
        .literal(TextValues.of(micros, dialect().type(Kind.TIMESTAMPTZ)) + StorageFormat.UTC);
  }

  Path file() {
    return file;
  }

  /** The names of a query's columns, each with the type that it was declared with, if any. */
  List<Column> describe(String query) {
    return call(
        () -> {
          try (PreparedStatement statement =
              connection.prepareStatement(strict("SELECT * FROM " + query + " AS source"))) {
            ResultSetMetaData metadata = statement.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int i = 1; i <= metadata.getColumnCount(); i++) {
              String size = "(" + metadata.getPrecision(i) + "," + metadata.getScale(i) + ")";
              columns.add(
                  SqliteTypes.declared(
                      metadata.getColumnName(i), metadata.getColumnTypeName(i) + size));
            }
            return columns;
          }
        });
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.FULL;
  }

  @Override
  public Dialect dialect() {
    return SqliteDialect.INSTANCE;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return SqliteFailures.translate(file, failure);
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    boolean utf8 = texts("PRAGMA encoding").get(0).equals("UTF-8");
    return call(() -> new SqliteRows(this, statement(), request, as, utf8));
  }

  @Override
  protected String scratchSchema() {
    return "temp";
  }

  /**
   * Passes even rows from this same database through Java, which normalizes each value's format.
   */
  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    return loadForeign(table, into, request);
  }

  /**
   * Loads inside a savepoint, so that outside a transaction the rows are not committed one by one.
   */
  @Override
  protected long loadForeign(String table, List<Column> into, ReadRequest request) {
    execute("SAVEPOINT _lockstep_load");
    long count;
    try {
      count = super.loadForeign(table, into, request);
    } catch (RuntimeException e) {
      try {
        execute("ROLLBACK TO _lockstep_load");
        execute("RELEASE _lockstep_load");
      } catch (LockstepException alreadyOver) {
        e.addSuppressed(alreadyOver);
      }
      throw e;
    }
    execute("RELEASE _lockstep_load");
    return count;
  }

  @Override
  public void close() {
    super.close();
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (SQLException ignored) {
      // The lock connection has written nothing, so nothing is lost.
    } finally {
      if (writerLock != null) {
        writerLock.unlock();
        writerLock = null;
      }
    }
  }
}
