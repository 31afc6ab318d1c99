package dev.lockstep.sql.postgres;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A connection's settings. They are normally made once. Behind a pooler, other clients share the
 * server's session, so a reader makes them anew in each transaction and leaves none behind. Not
 * thread-safe.
 */
final class PostgresSession {
  enum Role {
    READING,
    WRITING
  }

  /** Every setting that changes how values are spelled, or which rows a statement sees. */
  private static final Map<String, String> EXACT =
      Map.of(
          "TimeZone", "UTC",
          "IntervalStyle", "postgres",
          "extra_float_digits", "3",
          "bytea_output", "hex",
          "standard_conforming_strings", "on",
          "lock_timeout", "60s",
          "client_min_messages", "error",
          // At a stricter level a statement takes its snapshot before its locks.
          "default_transaction_isolation", "read committed");

  /**
   * The merge runs each statement once, so compiling it never pays; and at the default price of a
   * random page, a 1% change would read the whole table. Of a scratch table the planner needs
   * little but its size. The keepalives free a lost client's lock.
   */
  private static final Map<String, String> FOR_WRITING =
      Map.of(
          "jit", "off",
          "random_page_cost", "1.1",
          "work_mem", "64MB",
          "default_statistics_target", "10",
          "tcp_keepalives_idle", "60",
          "tcp_keepalives_interval", "10");

  /**
   * A role's time limits suit an application's queries, not a copy of a table, during which either
   * end waits long for the other. Each is listed with the first server version that has it.
   */
  private static final Map<String, Integer> TIME_LIMITS =
      Map.of(
          "statement_timeout", 0,
          "idle_in_transaction_session_timeout", 0,
          "idle_session_timeout", 14,
          "transaction_timeout", 17);

  private final Connection connection;
  private final Consumer<StallWatch.Backend> backends;
  private final Map<String, String> settings = new LinkedHashMap<>(EXACT);
  private boolean pooled;
  private String schema = "public";
  private String searchPath = "";

  /**
   * @param backends told of the server process that serves the connection from now on
   */
  PostgresSession(Connection connection, Consumer<StallWatch.Backend> backends) {
    this.connection = connection;
    this.backends = backends;
  }

  /** Makes the settings. Refuses a writer behind a pooler in transaction mode. */
  void start(PostgresAddress address, Role role) throws SQLException {
    StallWatch.Backend backend;
    boolean losesCommits;
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT current_schema(), current_setting('search_path'),"
                    + " current_setting('synchronous_commit') = 'off', "
                    + StallWatch.Backend.COLUMNS)) {
      row.next();

      schema = requireNonNullElse(row.getString(1), schema);
      searchPath = row.getString(2);
      losesCommits = row.getBoolean(3);
      backend = StallWatch.Backend.read(row, 4);
    }
    backends.accept(backend);
    // A pooler greets its clients with a process id of its own making.
    boolean hasPooler = backend.processId() != driver().getBackendPID();
    if (role == Role.READING) {
      pooled = hasPooler;
      settings.put("default_transaction_read_only", "on");
    } else {
      if (hasPooler) {
        Pooler.refuseTransactionMode(address, connection);
      }
      settings.putAll(FOR_WRITING);
      if (losesCommits) {
        // A file is archived once its commit returns, so a crash must not take that commit back.
        settings.put("synchronous_commit", "local");
      }
    }
    if (!PostgresConnections.acceptsRowSecurity(address)) {
      // Makes a statement fail where a policy would hide rows from it.
      settings.put("row_security", "off");
    }
    liftTimeLimits(address);
    if (!pooled) {
      run(setConfig(settings));
    }
  }

  /** A limit that the URL's own {@code options} set is meant for Lockstep, and stays. */
  private void liftTimeLimits(PostgresAddress address) throws SQLException {
    String asked = address.properties().getOrDefault("options", "").toLowerCase(Locale.ROOT);
    int version = connection.getMetaData().getDatabaseMajorVersion();
    TIME_LIMITS.forEach(
        (name, since) -> {
          if (version >= since && !asked.contains(name)) {
            settings.put(name, "0");
          }
        });
  }

  /** The schema of a URL that names none. */
  String schema() {
    return schema;
  }

  /** The {@code search_path} that the session began with. */
  String searchPath() {
    return searchPath;
  }

  /** Whether a statement has the settings only between {@link #begin} and {@link #end}. */
  boolean isPooled() {
    return pooled;
  }

  /** Changes a setting for all later statements. */
  void set(String name, String value) throws SQLException {
    settings.put(name, value);
    if (!pooled) {
      run(setConfig(Map.of(name, value)));
    }
  }

  boolean isInTransaction() throws SQLException {
    return driver().getTransactionState() != TransactionState.IDLE;
  }

  /** Begins a transaction in which each statement takes a snapshot of its own. */
  void begin() throws SQLException {
    if (!pooled) {
      run("BEGIN");
      return;
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; "
              + setConfig(settings)
              + ", "
              + StallWatch.Backend.COLUMNS);
      statement.getMoreResults();
      try (ResultSet row = statement.getResultSet()) {
        row.next();
        backends.accept(StallWatch.Backend.read(row, settings.size() + 1));
      }
    }
  }

  /** Commits the open transaction, or rolls it back if a statement failed in it. */
  void end() throws SQLException {
    if (!connection.isClosed() && isInTransaction()) {
      run("COMMIT");
    }
  }

  /** An E-string means the same under any {@code standard_conforming_strings}. */
  private String setConfig(Map<String, String> values) {
    StringJoiner calls = new StringJoiner(", ", "SELECT ", "");
    values.forEach(
        (name, value) ->
            calls.add(
                "set_config('%s', E%s, %s)"
                    .formatted(
                        name,
                        PostgresDialect.INSTANCE.literal(value.replace("\\", "\\\\")),
                        pooled)));
    return calls.toString();
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  private BaseConnection driver() throws SQLException {
    return connection.unwrap(BaseConnection.class);
  }
}
