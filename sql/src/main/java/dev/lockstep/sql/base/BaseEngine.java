package dev.lockstep.sql.base;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Capabilities.Staging;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.ErrorCategory;
import dev.lockstep.sql.Failures;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.sql.jdbc.SchemaMetadata;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A destination's session, through plain JDBC. It works in the connection's current schema, and the
 * connection's time zone must be UTC. Not thread-safe.
 */
public abstract class BaseEngine extends JdbcEngine {
  /** The age at which a scratch table counts as abandoned, if the database cannot tell. */
  private final NamedScratchTables named = new NamedScratchTables(this);

  private @Nullable SchemaMetadata metadata;
  private boolean hasUncommittedWork;

  protected BaseEngine(Connection connection) {
    super(connection);
  }

  @Override
  public abstract BaseDialect dialect();

  /** Returns a text that identifies the database, in messages too. It must contain no secret. */
  protected abstract String location();

  /** Opens another connection like this engine's own. */
  protected abstract Connection connectAgain() throws SQLException;

  /** Returns an id for this session, of digits and lower-case letters. */
  protected String sessionId() {
    return ScratchNames.randomSessionId();
  }

  /**
   * True if the session that made a named scratch table has ended. Override this if the database
   * can list its sessions. A run whose table is dropped too early fails, and changes nothing.
   */
  protected boolean isAbandoned(String sessionId, Instant created) {
    return ScratchNames.isOld(created);
  }

  /** Converts a failure by its SQLSTATE. The classes 22 and 23 are bad values and constraints. */
  public static LockstepException translate(String location, String message, SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    ErrorCategory category =
        state.matches("2[23].*") ? ErrorCategory.BAD_DATA : ErrorCategory.bySqlState(failure);
    return category.failure(location, Failures.bySqlState(message, state), failure);
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return translate(location(), String.valueOf(failure.getMessage()), failure);
  }

  final SchemaMetadata metadata() {
    if (metadata == null) {
      metadata =
          call(
              () ->
                  new SchemaMetadata(
                      this,
                      connection.getMetaData(),
                      connection.getCatalog(),
                      connection.getSchema()));
    }
    return metadata;
  }

  final String schema() {
    return String.valueOf(metadata().name());
  }

  final String relation(String table) {
    return scratchSchema() + "." + dialect().quote(table);
  }

  @Override
  protected String scratchSchema() {
    return dialect().quote(schema());
  }

  /** Returns the columns of a table, or of a query in parentheses. */
  final List<Column> describe(String relation) {
    return call(() -> dialect().describe(statement(), relation));
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    return call(() -> dialect().read(this, statement(), request, as));
  }

  @Override
  public long execute(String sql) {
    boolean commits = commitsTransaction(sql);
    long rows = super.execute(sql);
    hasUncommittedWork = hasOpenTransaction() && !commits;
    return rows;
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    hasUncommittedWork = hasOpenTransaction();
    return super.load(table, into, request);
  }

  @Override
  public void beginTransaction() {
    if (stagesInNamedTables()) {
      named.start();
    }
    super.beginTransaction();
  }

  /** True if DDL in this session would now commit work that belongs with the table's state. */
  protected final boolean hasUncommittedWork() {
    return hasUncommittedWork && !capabilities().hasTransactionalDdl();
  }

  /** Runs DDL for a scratch table, in another session if it would commit this one's work. */
  final void executeDdl(String sql) {
    if (!hasUncommittedWork()) {
      execute(sql);
      return;
    }
    call(
        () -> {
          try (Connection other = connectAgain();
              Statement statement = cancellable(other.createStatement())) {
            return statement.execute(sql);
          }
        });
  }

  /**
   * Runs CREATE … IF NOT EXISTS statements. One fails if another session is creating the same
   * object at that moment, and then succeeds the second time.
   */
  public final void createIfMissing(List<String> statements) {
    for (String sql : statements) {
      try {
        execute(sql);
      } catch (LockstepException lostRace) {
        execute(sql);
      }
    }
  }

  private boolean stagesInNamedTables() {
    return capabilities().staging() == Staging.NAMED_TABLE;
  }

  /** True if this is one of the session's named scratch tables. */
  protected final boolean isScratch(String table) {
    return named.contains(table);
  }

  @Override
  public String scratch(String name, List<Column> columns) {
    return stagesInNamedTables()
        ? named.create(name, columnList(columns))
        : super.scratch(name, columns);
  }

  @Override
  public String scratch(String name, String query) {
    if (!stagesInNamedTables()) {
      return super.scratch(name, query);
    } else if (!hasUncommittedWork()) {
      return named.create(name, "AS " + query);
    }
    // The other session cannot see this one's changes, so it only creates the table.
    String table = named.create(name, "AS SELECT * FROM (" + query + ") AS source WHERE 1 = 0");
    execute("INSERT INTO " + table + " " + query);
    return table;
  }

  @Override
  public void close() {
    try {
      if (hasOpenTransaction()) {
        rollback();
      }
      named.dropAll();
    } catch (LockstepException ignored) {
      // The connection is lost. A later run drops the tables as abandoned.
    } finally {
      super.close();
    }
  }
}
