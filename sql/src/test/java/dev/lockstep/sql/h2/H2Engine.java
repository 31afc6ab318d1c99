package dev.lockstep.sql.h2;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Capabilities;
import dev.lockstep.engine.Capabilities.Atomicity;
import dev.lockstep.engine.Capabilities.Locking;
import dev.lockstep.engine.Capabilities.Staging;
import dev.lockstep.sql.base.BaseEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/** One H2 session. Not thread-safe. */
final class H2Engine extends BaseEngine {
  /** Lockstep's SQL expects unquoted names to be in lower case, and NULL to sort last. */
  private static final String SETTINGS =
      ";DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH;TIME ZONE=UTC;WRITE_DELAY=0;TRACE_LEVEL_FILE=0";

  private final String database;

  private H2Engine(String database) throws SQLException {
    super(connect(database));
    this.database = database;
  }

  static H2Engine open(String database) {
    try {
      H2Engine engine = new H2Engine(database);
      return engine.handOver(
          () -> {
            engine.createIfMissing(H2Functions.definitions());
            return engine;
          });
    } catch (SQLException e) {
      throw translate("h2:" + database, e.getMessage(), e);
    }
  }

  private static Connection connect(String database) throws SQLException {
    return DriverManager.getConnection("jdbc:h2:" + database + SETTINGS);
  }

  @Override
  protected Connection connectAgain() throws SQLException {
    return connect(database);
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(Locking.NONE, Atomicity.ROWS, Staging.NAMED_TABLE);
  }

  @Override
  public H2Dialect dialect() {
    return H2Dialect.INSTANCE;
  }

  @Override
  protected String location() {
    return "h2:" + database;
  }

  boolean isIn(String other) {
    return database.equals(other);
  }

  /** H2 appends the statement, which may hold values, to every message. */
  @Override
  public LockstepException translate(SQLException failure) {
    return translate(
        location(), failure.getMessage().replaceFirst("(?s); SQL statement:.*", ""), failure);
  }

  @Override
  protected String sessionId() {
    return texts("SELECT SESSION_ID()").get(0);
  }

  /** H2 uses an id again after a restart, so a session that began later is another one. */
  @Override
  protected boolean isAbandoned(String sessionId, Instant created) {
    return !exists(
        "information_schema.sessions",
        "session_id = %s AND session_start < TIMESTAMP WITH TIME ZONE '%s'"
            .formatted(dialect().literal(sessionId), created.plusMillis(1)));
  }

  /** H2 joins only by nested loops, which need an index to take less than quadratic time. */
  @Override
  public void analyze(String table, List<Column> columns) {
    if (!columns.isEmpty() && isScratch(table) && !hasUncommittedWork()) {
      execute("CREATE INDEX ON " + table + " (" + Sql.list(columns, dialect()::quote) + ")");
    }
  }

  @Override
  public String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
    String query = "SELECT (" + condition.apply(type.cast("?1")) + ") IS TRUE";
    return "%s(%s, %s)".formatted(H2Functions.TRUE_OR_ERROR, dialect().literal(query), value);
  }
}
