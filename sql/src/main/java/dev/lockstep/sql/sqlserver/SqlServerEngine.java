package dev.lockstep.sql.sqlserver;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.jdbc.ReadOnlyEngine;
import dev.lockstep.sql.jdbc.ResultRows.Ending;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A read-only SQL Server session. Each statement is its own transaction, unless change capture
 * holds a snapshot. Not thread-safe.
 *
 * <p>Each table connects anew. SET DATEFORMAT lasts for the whole session, and the next table may
 * be a view that relies on the login's own date format.
 */
final class SqlServerEngine extends ReadOnlyEngine {
  private final SqlServerAddress address;
  private boolean readsSnapshots;
  private boolean readsThroughViews;
  private boolean skipsLocks;
  private boolean inSnapshot;
  private boolean dateFormatIsDecided;

  private SqlServerEngine(SqlServerAddress address, Connection connection, Connectors run) {
    super(connection, run);
    this.address = address;
  }

  static SqlServerEngine open(SqlServerAddress address, Connectors run) {
    try {
      return new SqlServerEngine(address, SqlServerConnections.open(address), run);
    } catch (SQLException e) {
      throw SqlServerFailures.translate(address, e);
    }
  }

  /** Whether the database allows snapshot isolation. */
  enum Snapshots {
    ALLOWED,
    OFF
  }

  /**
   * Sets the isolation level and date format, and makes this session the victim of any deadlock.
   */
  void prepare(Snapshots snapshots) {
    readsSnapshots = snapshots == Snapshots.ALLOWED && address.wantsSnapshots();
    execute(
        "SET DEADLOCK_PRIORITY LOW; SET TRANSACTION ISOLATION LEVEL "
            + (readsSnapshots ? "SNAPSHOT" : "READ COMMITTED"));
    address.dateFormat().ifPresent(this::setDateFormat);
  }

  boolean readsSnapshots() {
    return readsSnapshots;
  }

  /** Makes all statements until {@link #endSnapshot} read one snapshot, if snapshots are on. */
  void beginSnapshot() {
    execute("BEGIN TRANSACTION");
    inSnapshot = true;
  }

  void endSnapshot() {
    if (inSnapshot) {
      inSnapshot = false;
      // Some errors end the transaction by themselves.
      execute("IF @@TRANCOUNT > 0 COMMIT");
    }
  }

  /** Runs the DDL that change capture needs, and fails if it has to wait longer for a lock. */
  void alterSource(String statement, int lockWaitMillis) {
    long usual = count("SELECT @@LOCK_TIMEOUT");
    execute("SET LOCK_TIMEOUT " + lockWaitMillis);
    execute(statement);
    execute("SET LOCK_TIMEOUT " + usual);
  }

  private void setDateFormat(String order) {
    execute("SET DATEFORMAT " + order);
    dateFormatIsDecided = true;
  }

  /**
   * Reads dates year first, which is safe because only the table's options can then contain date
   * literals. Under a Spanish login, the datetime '2026-03-01' would otherwise be 3 January.
   */
  void willReadOnlyTables() {
    if (!dateFormatIsDecided) {
      setDateFormat("ymd");
    }
  }

  /**
   * Notes that a view, function or synonym will be read, whose SQL the login may be unable to see.
   * That SQL may use NOLOCK, which overrides snapshot isolation. It may also rely on the login's
   * date format, which is therefore left unchanged.
   */
  void willReadThroughViews() {
    readsThroughViews = true;
  }

  private void refuseMisreadDate(String date) {
    dateFormatIsDecided = true;
    if (count("SELECT MONTH(CAST('2026-03-01' AS datetime))") != 3) {
      throw Errors.refused(
          "This login's language reads the day of %s before its month, and a view or function that is read may rely on that. Write the date as '2026-03-01T00:00:00', or add dateFormat=ymd or dmy to the URL.",
          date);
    }
  }

  @Override
  public Dialect dialect() {
    return SqlServerDialect.INSTANCE;
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return SqlServerFailures.translate(address, failure);
  }

  @Override
  public boolean mayMissRows() {
    return !readsSnapshots || readsThroughViews || skipsLocks;
  }

  OffsetDateTime now() {
    return withResult(
        "SELECT SYSDATETIMEOFFSET()",
        0,
        result -> {
          result.next();
          return result.getObject(1, OffsetDateTime.class);
        });
  }

  @Override
  public Optional<CursorValue> firstUncommitted(List<Column> cursor) {
    if (cursor.stream().map(Column::type).noneMatch(SqlServerDialect.INSTANCE::isRowVersion)) {
      return Optional.empty();
    } else if (cursor.size() > 1) {
      throw Errors.refused(
          "The cursor (%s) has a rowversion, which cannot be compared with other columns. Use that column alone as the cursor.",
          String.join(", ", Columns.names(cursor)));
    }
    return Optional.of(
        CursorValue.require(
            texts("SELECT MIN_ACTIVE_ROWVERSION()").get(0), Kind.DECIMAL, "The rowversion"));
  }

  @Override
  public List<Row> first(String sql, int rows) {
    return query(sql.replaceFirst("^SELECT ", "SELECT TOP (" + rows + ") "));
  }

  @Override
  public @Nullable String valueAtOffset(String sql, long skipped) {
    List<Row> rows = query(sql + " ORDER BY 1 OFFSET " + skipped + " ROWS FETCH NEXT 1 ROWS ONLY");
    return rows.isEmpty() ? null : rows.get(0).textOrNull(0);
  }

  @Override
  protected Statement statement() throws SQLException {
    Statement statement = super.statement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  @Override
  protected String rewrite(String sql) {
    skipsLocks |= TransactSql.readsUncommittedRows(sql);
    if (readsThroughViews && !dateFormatIsDecided) {
      TransactSql.languageDependentDate(sql).ifPresent(this::refuseMisreadDate);
    }
    return TransactSql.withLeadingWith(sql);
  }

  @Override
  protected String rowsQuery(ReadRequest request) {
    List<ColumnType> types = types(request.columns());
    return request.project(
        i -> SqlServerTypes.selectExpression("reading." + ReadRequest.alias(i), types.get(i)));
  }

  /**
   * Cancels an unfinished statement first, because closing it would read the rest of the result.
   */
  @Override
  protected void end(Statement statement, Ending ending) throws SQLException {
    try (statement) {
      if (ending == Ending.EARLY && !connection.isClosed()) {
        statement.cancel();
      }
    }
  }

  @Override
  protected ColumnType type(ResultSetMetaData metadata, int column) throws SQLException {
    ColumnType type =
        SqlServerTypes.of(
            metadata.getColumnTypeName(column),
            metadata.getPrecision(column),
            metadata.getScale(column));
    // A user-defined CLR type is read as its bytes.
    return !SqlServerTypes.canRead(type) && metadata.getColumnType(column) == Types.VARBINARY
        ? new ColumnType(Kind.BYTES, 0, 0, "", type.sqlName())
        : type;
  }

  /**
   * Tests the server before reading a sql_variant. Before SQL Server 2016, CONVERT treats style 3
   * as style 0, which drops digits of a float.
   */
  @Override
  protected boolean canRead(ColumnType type) {
    if (type.sqlName().equals(SqlServerTypes.VARIANT)) {
      String third = texts("SELECT " + SqlServerTypes.FLOAT_TEXT.formatted("1e0 / 3")).get(0);
      return Double.parseDouble(third) == 1.0 / 3;
    }
    return SqlServerTypes.canRead(type);
  }

  @Override
  protected @Nullable Object fetch(ResultSet result, int column, ColumnType type)
      throws SQLException {
    if (dialect().isRowVersion(type)) {
      byte[] counter = result.getBytes(column);
      return counter == null ? null : new BigInteger(1, counter);
    }
    return super.fetch(result, column, type);
  }

  @Override
  protected @Nullable Object fetchRead(ResultSet result, int column, ColumnType type)
      throws SQLException {
    if (type.kind() == Kind.TIMESTAMPTZ) {
      LocalDateTime utc = result.getObject(column, LocalDateTime.class);
      return utc == null ? null : utc.atOffset(ZoneOffset.UTC);
    }
    Object value = fetch(result, column, type);
    return value instanceof String text
            && text.indexOf('\uFFFD') >= 0
            && !isUnicode(result, column, text)
        ? new BadValueException(text, "which is not valid Unicode")
        : value;
  }

  /**
   * Compares with the raw bytes, because the driver replaces an unpaired surrogate with U+FFFD.
   * LEFT can leave one when it cuts an emoji in half.
   */
  private static boolean isUnicode(ResultSet result, int column, String text) throws SQLException {
    return Arrays.equals(result.getBytes(column), text.getBytes(StandardCharsets.UTF_16LE));
  }
}
