package dev.lockstep.sql;

import dev.lockstep.engine.Capabilities;
import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A JDBC session that can also write, and so can be a destination's engine. Not thread-safe. */
public abstract class JdbcEngine extends JdbcSession implements MergeEngine {
  private static final Pattern DDL =
      Pattern.compile(
          "\\s*(?:CREATE|ALTER|DROP|RENAME|TRUNCATE|COMMENT)\\s++(?!TEMPORARY)",
          Pattern.CASE_INSENSITIVE);

  private boolean inTransaction;
  private boolean hasWritten;
  private String scratchSuffix = "";

  protected JdbcEngine(Connection connection) {
    super(connection);
  }

  public abstract Capabilities capabilities();

  /** Returns the schema that holds this session's temporary tables. */
  protected abstract String scratchSchema();

  /**
   * Appends rows that are read from another engine to a table, and returns their number. Override
   * this if the database has a faster way than batches of INSERTs.
   */
  protected long loadForeign(String table, List<Column> into, ReadRequest request) {
    String sql =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(table, Sql.list(into, dialect()::quote), Sql.list(into, column -> "?"));
    List<ColumnMapping.ValueWriter> writers =
        into.stream().map(column -> dialect().mapping(column.type()).writer()).toList();
    try (Rows rows = request.rows(types(into), dialect())) {
      return call(
          () -> {
            try (PreparedStatement insert = cancellable(connection.prepareStatement(sql))) {
              return BatchedInserts.run(insert, writers, rows);
            }
          });
    }
  }

  protected String begin() {
    return "BEGIN";
  }

  /**
   * Runs a statement and returns how many rows it changed. Where DDL commits the transaction, it is
   * refused after a write, and a new transaction follows it.
   */
  @Override
  public long execute(String sql) {
    if (!commitsTransaction(sql)) {
      return super.execute(sql);
    } else if (hasWritten) {
      throw new IllegalStateException("This would commit rows without their state: " + sql);
    }
    try {
      return super.execute(sql);
    } finally {
      super.execute(begin());
    }
  }

  protected final boolean commitsTransaction(String sql) {
    return inTransaction && !capabilities().hasTransactionalDdl() && DDL.matcher(sql).lookingAt();
  }

  /** Whether the open transaction is a snapshot that several tables read, which none may end. */
  public boolean sharesSnapshot() {
    return false;
  }

  protected final boolean hasOpenTransaction() {
    return inTransaction;
  }

  /**
   * Allows DDL to commit the writes so far. Call this only if they went to a table that is not
   * published yet.
   */
  public final void allowDdl() {
    hasWritten = false;
  }

  @Override
  public void change(TableChange change) {
    execute(change.statement(dialect()));
  }

  /**
   * Runs a statement whose result is not needed. In a transaction, an engine may save a round trip
   * by sending it with the next statement, which then fails in its place. So do not call this where
   * a savepoint may undo it.
   */
  public void executeWithNext(String sql) {
    execute(sql);
  }

  /** Runs statements in order, whose effects need not outlive the session. */
  protected void executeTemporary(List<String> statements) {
    statements.forEach(this::execute);
  }

  /** Runs statements that change one table, in order, and returns each one's row count. */
  public List<Long> write(List<String> statements) {
    hasWritten = true;
    return statements.stream().map(this::execute).toList();
  }

  @Override
  public void beginTransaction() {
    sendBegin();
    inTransaction = true;
    hasWritten = false;
  }

  protected void sendBegin() {
    execute(begin());
  }

  @Override
  public void commit() {
    inTransaction = false;
    super.commit();
  }

  @Override
  public void rollback() {
    inTransaction = false;
    super.rollback();
  }

  /** Runs work in one transaction, which is rolled back if the work throws. */
  public final <T> T transaction(Supplier<T> work) {
    List<T> result = new ArrayList<>();
    transaction(() -> result.add(work.get()), UnaryOperator.identity());
    return result.get(0);
  }

  /**
   * Gives later scratch tables names of their own, so that several tables can share the session.
   */
  final void useScratchSpace(int space) {
    scratchSuffix = "_s" + space;
  }

  /** Returns the name under which a scratch table is created now. */
  protected final String scratchName(String name) {
    return name + scratchSuffix;
  }

  public void createTable(String table, List<Column> columns) {
    execute("CREATE TABLE " + table + " " + columnList(columns));
  }

  protected final String columnList(List<Column> columns) {
    return "(" + Sql.list(columns, this::definition) + ")";
  }

  /** Returns a column's definition for CREATE TABLE and ADD COLUMN. */
  public String definition(Column column) {
    return dialect().quote(column) + " " + column.type();
  }

  @Override
  public String scratch(String name, List<Column> columns) {
    return createScratch(name, columnList(columns));
  }

  @Override
  public String scratch(String name, String query) {
    return createScratch(name, "AS " + query);
  }

  /**
   * Creates a temporary table from a query, and indexes one column if this engine's joins need it.
   */
  public String scratch(String name, String query, String indexed) {
    return scratch(name, query);
  }

  /** Like {@link #analyze}, for columns that are known only by their names. */
  final void analyzeColumns(String table, List<String> names) {
    ColumnType any = dialect().type(Kind.TEXT);
    analyze(table, names.stream().map(name -> new Column(name, any)).toList());
  }

  private String createScratch(String name, String body) {
    String table = scratchSchema() + "." + scratchName(name);
    executeTemporary(
        List.of("DROP TABLE IF EXISTS " + table, createScratch(scratchName(name)) + " " + body));
    return table;
  }

  /** Returns the start of the statement that creates a table in the {@link #scratchSchema}. */
  protected String createScratch(String name) {
    return "CREATE TEMPORARY TABLE " + name;
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    if (!equals(request.engine())) {
      return loadForeign(table, into, request);
    }
    return execute("INSERT INTO " + table + " " + request.as(into, dialect()));
  }
}
