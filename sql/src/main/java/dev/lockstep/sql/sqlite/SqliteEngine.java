package dev.lockstep.sql.sqlite;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Row;
import dev.lockstep.connector.Rows;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** A read-only SQLite session. Not thread-safe. */
final class SqliteEngine extends JdbcEngine {
  /** Gives an ISO 8601 text in UTC and in one spelling; NULL for anything else. */
  static final String TIME_FUNCTION = "lockstep_time";

  /** Gives the {@link IsoTime.Form} of such a text, if microseconds hold it exactly. */
  static final String FORM_FUNCTION = "lockstep_time_form";

  private final Path file;

  private SqliteEngine(Path file, Connection connection) {
    super(connection);
    this.file = file;
  }

  static SqliteEngine open(Path file) {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    config.setBusyTimeout((int) DestinationTable.LOCK_WAIT.toMillis());
    try {
      Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri());
      define(connection, TIME_FUNCTION, time -> IsoTime.format(time.utc()));
      define(connection, FORM_FUNCTION, time -> time.fitsMicroseconds() ? time.form().name() : "");
      return new SqliteEngine(file, connection);
    } catch (SQLException e) {
      throw translate(file, e);
    }
  }

  private static void define(Connection connection, String name, Function<IsoTime, String> body)
      throws SQLException {
    org.sqlite.Function function =
        new org.sqlite.Function() {
          @Override
          protected void xFunc() throws SQLException {
            Optional<String> text =
                Optional.ofNullable(value_text(0)).flatMap(IsoTime::parse).map(body);
            if (text.isPresent()) {
              result(text.get());
            } else {
              result();
            }
          }
        };
    org.sqlite.Function.create(
        connection, name, function, 1, org.sqlite.Function.FLAG_DETERMINISTIC);
  }

  /** SQLite takes a misspelt name in double quotes for a string, but not one in backticks. */
  static String strict(String sql) {
    return UserSql.requote(sql, name -> "`" + name.replace("`", "``") + "`");
  }

  @Override
  public List<Row> query(String sql) {
    return super.query(strict(sql));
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
  public Dialect dialect() {
    return SqliteDialect.INSTANCE;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return translate(file, failure);
  }

  private static LockstepException translate(Path file, SQLException failure) {
    String words =
        String.valueOf(failure.getMessage()).replaceFirst("^\\[\\w+] [^(]*\\((.*)\\)$", "$1");
    int code = failure.getErrorCode() & 0xff;
    if (code == SQLiteErrorCode.SQLITE_BUSY.code) {
      return Failures.of(
          LockstepException.Kind.LOCKED,
          file,
          words,
          "Run again when its writer is done.",
          failure);
    }
    String nextStep =
        code == SQLiteErrorCode.SQLITE_ERROR.code ? Failures.CHECK_SQL : "Check the file.";
    return Failures.of(LockstepException.Kind.FAILED, file, words, nextStep, failure);
  }

  @Override
  public Rows read(Reading reading, List<ColumnType> as) {
    boolean utf8 = texts("PRAGMA encoding").get(0).equals("UTF-8");
    return call(() -> new SqliteRows(this, statement(), reading, as, utf8));
  }

  @Override
  protected String scratchSchema() {
    return "temp";
  }

  @Override
  protected long loadForeign(String table, List<Column> into, Reading reading) {
    throw new UnsupportedOperationException("SQLite is only read");
  }
}
