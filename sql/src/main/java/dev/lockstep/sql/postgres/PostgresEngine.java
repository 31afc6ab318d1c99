package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.TextDecoder;
import dev.lockstep.engine.Capabilities;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.ConnectionPool;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One PostgreSQL session. Not thread-safe. */
final class PostgresEngine extends JdbcEngine implements TextDecoder {
  private final PostgresAddress address;
  private final ConnectionPool pool;
  private final Map<String, String> notes;
  private final StallWatch watch;
  private final PostgresSession session;
  private final HeldStatements held = new HeldStatements(this);
  private final ReadTransactions reads;
  private final Set<String> wholeLoads = new HashSet<>();
  private volatile Runnable onCancel = () -> {};
  private boolean onlyReads;
  private boolean readsSource;

  private PostgresEngine(
      PostgresAddress address, ConnectionPool pool, Connection opened, int stallSeconds) {
    super(opened);
    this.address = address;
    this.pool = pool;
    this.notes = pool.notes(opened);
    this.watch = StallWatch.start(address, opened, stallSeconds);
    this.session = new PostgresSession(connection, notes, watch::backend);
    this.reads = new ReadTransactions(this, session);
  }

  static PostgresEngine forReading(PostgresAddress address, ConnectionPool pool) {
    PostgresEngine engine = open(address, pool, PostgresSession.Role.READING);
    return engine.handOver(
        () -> {
          engine.onlyReads = true;
          engine.readFrom(address.schema());
          return engine;
        });
  }

  static PostgresEngine forWriting(PostgresAddress address, ConnectionPool pool) {
    return open(address, pool, PostgresSession.Role.WRITING);
  }

  private static PostgresEngine open(
      PostgresAddress address, ConnectionPool pool, PostgresSession.Role role) {
    int stallSeconds = StallWatch.seconds(address);
    Optional<Connection> idle = pool.takeUnchecked(poolKey(address));
    PostgresEngine engine;
    try {
      Connection connection = idle.isPresent() ? idle.get() : PostgresConnections.open(address);
      engine = new PostgresEngine(address, pool, connection, stallSeconds);
    } catch (SQLException e) {
      throw PostgresFailures.translate(address, e);
    }
    Step start = () -> engine.session.start(address, role);
    try {
      return engine.handOver(
          () -> {
            engine.run(idle.isPresent() ? () -> engine.promptly(start) : start);
            return engine;
          });
    } catch (LockstepException e) {
      if (idle.isPresent()) {
        // If more is wrong than that the connection has ended, a new one will show it.
        return open(address, pool, role);
      }
      throw e;
    }
  }

  /** Takes the first step on a connection that was idle, which also shows if it still answers. */
  private void promptly(Step step) throws SQLException {
    int usual = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, ConnectionPool.VALIDATION_SECONDS * 1000);
    step.run();
    connection.setNetworkTimeout(Runnable::run, usual);
  }

  /** The schema is not part of it, because each engine sets its own search path. */
  private static Object poolKey(PostgresAddress address) {
    return List.of(address.jdbcUrl(), address.properties());
  }

  ConnectionPool pool() {
    return pool;
  }

  boolean isBehindPooler() {
    return session.isBehindPooler();
  }

  PostgresAddress address() {
    return address;
  }

  /** See {@link ConnectionPool#notes}. */
  Map<String, String> notes() {
    return notes;
  }

  /** Runs a query for one value that cannot change while the connection lasts, or recalls it. */
  String constant(String query) {
    return notes.computeIfAbsent(query, first -> texts(query).get(0));
  }

  /** Returns the schema to use if the URL names none. */
  String defaultSchema() {
    return session.schema();
  }

  /**
   * Marks this session as reading a source, and puts the source's schema first on the search path,
   * so that unqualified names in the user's SQL resolve there.
   */
  void readFrom(String schema) {
    readsSource = true;
    if (!schema.isEmpty()) {
      String path = session.searchPath();
      set("search_path", dialect().quote(schema) + (path.isBlank() ? "" : ", " + path));
    }
  }

  /** Changes a setting for all later statements. */
  void set(String name, String value) {
    run(() -> session.set(name, value));
  }

  /** The hidden tables that this session has filled so that any snapshot sees all rows or none. */
  Set<String> wholeLoads() {
    return wholeLoads;
  }

  /**
   * Drops those of the tables that exist, with the next statement. It leaves them all if another
   * session keeps one locked, as a dump does for hours. Only PL/pgSQL can catch that.
   */
  void dropUnlessLocked(List<String> tables) {
    String drop = "DROP TABLE IF EXISTS " + String.join(", ", tables);
    String block =
        "BEGIN SET LOCAL lock_timeout = '500ms'; %s; SET LOCAL lock_timeout = '%s'; EXCEPTION WHEN lock_not_available THEN NULL; END"
            .formatted(drop, PostgresSession.LOCK_TIMEOUT);
    executeWithNext(session.mayUsePlPgSql() ? "DO " + dialect().literal(block) : drop);
  }

  ReadTransactions reads() {
    return reads;
  }

  /**
   * Whether this session can take part in a parallel read. One that writes may see rows and tables
   * that others cannot, and a pooler may keep further clients waiting for the first.
   */
  boolean canShareSnapshot() {
    return onlyReads && !isBehindPooler();
  }

  @Override
  public boolean sharesSnapshot() {
    return reads.sharesSnapshot();
  }

  boolean isInTransaction() {
    return !held.isEmpty() || super.call(session::isInTransaction);
  }

  PGConnection driver() throws SQLException {
    return connection.unwrap(PGConnection.class);
  }

  /** Returns the id of the server's process, without asking the server. */
  int processId() {
    return super.call(() -> driver().getBackendPID());
  }

  CopyManager copies() throws SQLException {
    return driver().getCopyAPI();
  }

  StallWatch watch() {
    return watch;
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.FULL;
  }

  @Override
  public Dialect dialect() {
    return PostgresDialect.INSTANCE;
  }

  /**
   * Treats a SQL_ASCII database as UTF-8: it sends only valid UTF-8, and stores UTF-8 unchanged.
   */
  @Override
  public String textEncoding() {
    return isSqlAscii() ? super.textEncoding() : serverEncoding();
  }

  @Override
  public SourceTable decode(SourceTable table, String encoding) {
    return isSqlAscii() ? new SqlAscii(this).decode(table, encoding) : table;
  }

  private boolean isSqlAscii() {
    return serverEncoding().equals(SqlAscii.NAME);
  }

  private String serverEncoding() {
    return super.call(() -> String.valueOf(driver().getParameterStatus("server_encoding")));
  }

  ReadRequest screened(ReadRequest request) {
    return isSqlAscii() ? new SqlAscii(this).screen(request) : request;
  }

  @Override
  public <T> T call(Call<T> work) {
    held.flush();
    if (!session.isPooled() || isInTransaction()) {
      return watched(work);
    }
    return ReadLocks.releasing(
        reads::end,
        () -> {
          run(session::begin);
          return watched(work);
        });
  }

  interface Step {
    void run() throws SQLException;
  }

  /** Takes a step on the connection as it is, even where a pooler needs a transaction. */
  void run(Step step) {
    held.flush();
    watched(
        () -> {
          step.run();
          return step;
        });
  }

  <T> T watched(Call<T> work) {
    watch.toggle();
    try {
      return super.call(work);
    } finally {
      watch.toggle();
    }
  }

  @Override
  public LockstepException translate(SQLException failure) {
    preventReuse();
    if (PostgresFailures.isConnectionLost(failure)) {
      // After a broken COPY, the driver would block the next statement forever.
      watch.abort();
    }
    return PostgresFailures.translate(address, failure);
  }

  @Override
  protected Statement statement() throws SQLException {
    Statement statement = super.statement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  /**
   * REPEATABLE READ keeps row addresses valid for the whole transaction. If another session changes
   * the same rows, the transaction fails.
   */
  @Override
  protected void sendBegin() {
    held.add("BEGIN ISOLATION LEVEL REPEATABLE READ");
    held.add("SET CONSTRAINTS ALL DEFERRED");
  }

  @Override
  public void executeWithNext(String sql) {
    if (hasOpenTransaction()) {
      held.add(sql);
    } else {
      execute(sql);
    }
  }

  @Override
  public long execute(String sql) {
    return held.isEmpty() ? super.execute(sql) : held.execute(sql);
  }

  @Override
  public List<Row> query(String sql) {
    return held.isEmpty() ? super.query(sql) : held.query(sql);
  }

  /** Runs queries in one round trip, and returns the rows of each. */
  List<List<Row>> queryAll(List<String> queries) {
    return call(
        () -> {
          try (Statement statement = statement()) {
            List<List<Row>> results = new ArrayList<>();
            boolean hasResult = statement.execute(String.join("; ", queries));
            for (; hasResult; hasResult = statement.getMoreResults()) {
              results.add(textRows(statement.getResultSet()));
            }
            return results;
          }
        });
  }

  @Override
  public void commit() {
    try {
      super.commit();
    } finally {
      held.clear();
    }
  }

  @Override
  public void rollback() {
    held.clear();
    super.rollback();
  }

  @Override
  protected String scratchSchema() {
    return "pg_temp";
  }

  /** Sends the statements in one round trip. By themselves, they do not wait for the disk. */
  @Override
  protected void executeTemporary(List<String> statements) {
    String start = isInTransaction() ? "" : "SET LOCAL synchronous_commit = off; ";
    execute(start + String.join("; ", statements));
  }

  @Override
  public String scratch(String name, String query) {
    return readsSource
        ? new ReadLocks(this).locking(query, () -> super.scratch(name, query))
        : super.scratch(name, query);
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    long rows = super.load(table, into, request);
    if (equals(request.engine()) && isInTransaction()) {
      new ReadLocks(this).refuseRewrittenTables();
    }
    return rows;
  }

  @Override
  public void lockUntilCommit(String name) {
    query("SELECT pg_advisory_xact_lock(hashtext(" + dialect().literal(name) + "))");
  }

  /** Autovacuum cannot see temporary tables, so they have no statistics without an ANALYZE. */
  @Override
  public void analyze(String table, List<Column> columns) {
    if (!columns.isEmpty()) {
      executeTemporary(
          List.of("ANALYZE " + table + " (" + Sql.list(columns, dialect()::quote) + ")"));
    }
  }

  /**
   * Combines the statements into one, so that foreign keys are checked only after all rows are
   * written.
   */
  @Override
  public List<Long> write(List<String> statements) {
    if (statements.size() == 1) {
      return super.write(statements);
    }
    StringJoiner steps = new StringJoiner(", ", "WITH ", "");
    // A select list could not hold the counts of several hundred tables.
    StringJoiner counts = new StringJoiner(", ", " SELECT unnest(ARRAY[", "])");
    for (int i = 0; i < statements.size(); i++) {
      steps.add("step" + i + " AS (" + statements.get(i) + " RETURNING 1)");
      counts.add("(SELECT count(*) FROM step" + i + ")");
    }
    return query(steps.toString() + counts).stream().map(row -> row.number(0)).toList();
  }

  /** Uses a temporary function, because before version 16 nothing else can catch a failed cast. */
  @Override
  public String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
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
  public Rows read(ReadRequest request, List<ColumnType> as) {
    return new CopyRows(this, screened(request), as);
  }

  @Override
  protected long loadForeign(String table, List<Column> into, ReadRequest request) {
    return new CopyLoad(this, into, new CopyStreams(this, table, into, false, List.of()))
        .from(request);
  }

  /** This reaches a COPY too, which has no JDBC statement. */
  @Override
  protected void cancelStatement() throws SQLException {
    onCancel.run();
    driver().cancelQuery();
  }

  /** Sets what else a {@link #cancel} must stop. */
  void onCancel(Runnable action) {
    onCancel = action;
  }

  /** Closes the connection instead of giving it back to the pool. */
  void closeForGood() {
    preventReuse();
    close();
  }

  @Override
  public void close() {
    held.clear();
    if (session.isBehindPooler()) {
      super.close();
    } else {
      release(pool, poolKey(address), () -> run(session::reset));
    }
    watch.cancel();
  }
}
