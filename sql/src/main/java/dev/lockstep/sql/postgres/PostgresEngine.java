package dev.lockstep.sql.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Row;
import dev.lockstep.connector.Rows;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One PostgreSQL session. Not thread-safe. */
final class PostgresEngine extends JdbcEngine {
  /** Fixes every setting that changes how values are spelled or compared. */
  private static final String SESSION =
      """
      SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET extra_float_digits = 3;
      SET bytea_output = hex; SET standard_conforming_strings = on; SET lock_timeout = '60s';
      SET client_min_messages = error;""";

  private static final String READING = "SET default_transaction_read_only = on;";

  /**
   * The merge runs each statement once, so compiling it never pays; and at the default price of a
   * random page, a 1% change would read the whole table. Of a scratch table the planner needs
   * little but its size. The keepalives free a lost client's lock.
   */
  private static final String WRITING =
      """
      SET jit = off; SET random_page_cost = 1.1; SET work_mem = '64MB';
      SET default_statistics_target = 10;
      SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10;""";

  private final PostgresAddress address;
  private final StallWatch watch;
  private String usualSchema = "public";
  private String usualPath = "";

  private PostgresEngine(PostgresAddress address, Connection connection, int stallSeconds) {
    super(connection);
    this.address = address;
    this.watch = StallWatch.start(address, connection, stallSeconds);
  }

  static PostgresEngine forReading(PostgresAddress address) {
    return open(address, READING);
  }

  static PostgresEngine forWriting(PostgresAddress address) {
    PostgresEngine engine = open(address, WRITING);
    try {
      // Lets the server notice a killed client in mid-statement, and free its lock.
      engine.execute("SET client_connection_check_interval = '1s'");
    } catch (LockstepException ignored) {
      // It is new in version 14, and not on every platform.
    }
    return engine;
  }

  private static PostgresEngine open(PostgresAddress address, String settings) {
    int stallSeconds = StallWatch.seconds(address);
    PostgresEngine engine;
    try {
      engine = new PostgresEngine(address, PostgresConnections.open(address), stallSeconds);
    } catch (SQLException e) {
      throw PostgresFailures.translate(address, e);
    }
    try {
      engine.execute(SESSION + settings);
      Row session =
          engine
              .query("SELECT pg_backend_pid(), current_schema(), current_setting('search_path')")
              .get(0);
      engine.watch.backend(session.number(0));
      engine.usualSchema = requireNonNullElse(session.textOrNull(1), engine.usualSchema);
      engine.usualPath = session.text(2);
      return engine;
    } catch (LockstepException e) {
      engine.close();
      throw e;
    }
  }

  PostgresAddress address() {
    return address;
  }

  /** The schema of a URL that names none. */
  String usualSchema() {
    return usualSchema;
  }

  /** Makes the names in a user's SQL mean this schema's tables first. */
  void searchFirst(String schema) {
    String path = dialect().quote(schema) + (usualPath.isBlank() ? "" : ", " + usualPath);
    query("SELECT set_config('search_path', " + dialect().literal(path) + ", false)");
  }

  PGConnection driver() throws SQLException {
    return connection.unwrap(PGConnection.class);
  }

  CopyManager copies() throws SQLException {
    return driver().getCopyAPI();
  }

  StallWatch watch() {
    return watch;
  }

  @Override
  public Dialect dialect() {
    return PostgresDialect.INSTANCE;
  }

  @Override
  public String textEncoding() {
    return texts("SHOW server_encoding").get(0);
  }

  @Override
  public <T> T call(Call<T> work) {
    watch.toggle();
    try {
      return super.call(work);
    } finally {
      watch.toggle();
    }
  }

  @Override
  public LockstepException translate(SQLException failure) {
    if (PostgresFailures.isConnectionLost(failure)) {
      // After a broken COPY the driver would make the next statement wait for it without end.
      watch.cut();
    }
    return PostgresFailures.translate(address, failure);
  }

  @Override
  protected Statement statement() throws SQLException {
    Statement statement = super.statement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  /** One snapshot keeps row addresses valid; a concurrent change of those rows fails the commit. */
  @Override
  protected String begin() {
    return "BEGIN ISOLATION LEVEL REPEATABLE READ; SET CONSTRAINTS ALL DEFERRED";
  }

  @Override
  protected String scratchSchema() {
    return "pg_temp";
  }

  /** Autovacuum cannot see temporary tables, so they have no statistics until asked. */
  @Override
  public void analyze(String table, List<Column> columns) {
    if (!columns.isEmpty()) {
      execute("ANALYZE " + table + " (" + Sql.list(columns, dialect()::quote) + ")");
    }
  }

  /** As one statement, so that foreign keys among the table's own rows are checked at its end. */
  @Override
  public List<Long> write(List<String> statements) {
    if (statements.size() == 1) {
      return super.write(statements);
    }
    StringJoiner steps = new StringJoiner(", ", "WITH ", "");
    StringJoiner counts = new StringJoiner(", ", " SELECT ", "");
    for (int i = 0; i < statements.size(); i++) {
      steps.add("step" + i + " AS (" + statements.get(i) + " RETURNING 1)");
      counts.add("(SELECT count(*) FROM step" + i + ")");
    }
    Row row = query(steps.toString() + counts).get(0);
    return IntStream.range(0, statements.size()).mapToObj(row::number).toList();
  }

  /** Before version 16, only a function can catch a cast's failure. */
  @Override
  public String holdsOrFails(UnaryOperator<String> condition, String value, ColumnType type) {
    String body =
        "BEGIN RETURN (%s) IS TRUE; EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN RETURN true; END"
            .formatted(condition.apply("$1"));
    String name = "pg_temp._lockstep_" + Digest.of(body);
    execute(
        "CREATE OR REPLACE FUNCTION %s(%s) RETURNS boolean LANGUAGE plpgsql AS %s"
            .formatted(name, type, dialect().literal(body)));
    return name + "(" + value + ")";
  }

  @Override
  public Rows read(Reading reading, List<ColumnType> as) {
    return new CopyRows(this, reading, as);
  }

  @Override
  protected long loadForeign(String table, List<Column> into, Reading reading) {
    if (reading.engine() instanceof PostgresEngine source) {
      return passThrough(source, table, into, reading);
    }
    try (Rows rows = reading.rows(types(into), dialect());
        CopyWriter writer = new CopyWriter(this, table)) {
      new CopyEncoder(into, writer).encode(rows);
      return writer.finish();
    }
  }

  /**
   * Binary COPY checks next to nothing: it would round a numeric, or take a bigint's bytes for a
   * float's. So the source casts each column to exactly the type and modifier that receives it.
   */
  private long passThrough(
      PostgresEngine source, String table, List<Column> into, Reading reading) {
    String query = reading.project(column -> into.get(column).type().cast(Reading.alias(column)));
    try (CopyReader reader = new CopyReader(source, query, reading.progress());
        CopyWriter writer = new CopyWriter(this, table)) {
      for (byte[] message = reader.next(); message != null; message = reader.next()) {
        writer.put(message);
      }
      return writer.finish();
    }
  }

  @Override
  public void close() {
    watch.cancel();
    super.close();
  }
}
