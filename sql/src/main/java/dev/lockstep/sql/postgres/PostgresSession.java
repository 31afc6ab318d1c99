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
 * Manages a connection's session settings. They are normally set once. Behind a pooler, other
 * clients share the server session, so a reader sets them locally in each transaction and leaves
 * none behind. Not thread-safe.
 */
final class PostgresSession {
  enum Role {
    READING,
    WRITING
  }

  static final String LOCK_TIMEOUT = "60s";

  /** Fixed values for the settings that affect how values are printed or which rows are visible. */
  private static final Map<String, String> EXACT =
      Map.of(
          "TimeZone", "UTC",
          "IntervalStyle", "postgres",
          "extra_float_digits", "3",
          "bytea_output", "hex",
          "standard_conforming_strings", "on",
          "lock_timeout", LOCK_TIMEOUT,
          "client_min_messages", "error",
          // At a stricter isolation level, a statement takes its snapshot before its locks.
          "default_transaction_isolation", "read committed");

  /**
   * Tuning for writers. JIT never pays off, because a merge runs each statement once. At the
   * default {@code random_page_cost}, changing 1% of the rows would scan the whole table. The
   * planner needs little more than the size of a temporary table, so small samples are enough.
   * Keepalives release the lock of a client that has disappeared.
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
   * The timeouts to turn off, each with the first server version that has it. A role's timeouts are
   * meant for an application's queries. Copying a table takes longer, and either side may wait a
   * long time for the other.
   */
  private static final Map<String, Integer> TIME_LIMITS =
      Map.of(
          "statement_timeout", 0,
          "idle_in_transaction_session_timeout", 0,
          "idle_session_timeout", 14,
          "transaction_timeout", 17);

  /** Lets the server notice a killed client during a statement, and release its lock. */
  private static final String CLIENT_CHECK = "client_connection_check_interval";

  private static final String CLIENT_CHECK_INTERVAL = "1s";

  private final Connection connection;
  private final Map<String, String> notes;
  private final Consumer<StallWatch.Backend> backends;
  private final Map<String, String> settings = new LinkedHashMap<>(EXACT);
  private boolean hasPooler;
  private boolean pooled;
  private boolean mayUsePlPgSql;
  private String schema = "public";
  private String searchPath = "";

  /**
   * Creates the settings for a connection.
   *
   * @param notes what earlier tables learned about this connection's server
   * @param backends called with the server process that serves the connection, whenever that may
   *     have changed
   */
  PostgresSession(
      Connection connection, Map<String, String> notes, Consumer<StallWatch.Backend> backends) {
    this.connection = connection;
    this.notes = notes;
    this.backends = backends;
  }

  /** Applies the settings. Throws if a writer is connected through a pooler in transaction mode. */
  void start(PostgresAddress address, Role role) throws SQLException {
    chooseSettings(address, role);
    StallWatch.Backend backend;
    boolean losesCommits;
    // A pooler reports a made-up process id at login, which differs from the server's.
    int processAtLogin = driver().getBackendPID();
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SELECT current_schema(), current_setting('search_path'),"
              + " current_setting('synchronous_commit') = 'off',"
              + " (SELECT has_language_privilege(oid, 'USAGE') FROM pg_language WHERE lanname = 'plpgsql'), "
              + StallWatch.Backend.COLUMNS
              + "; "
              + setConfig(settings)
              + " WHERE pg_backend_pid() = "
              + processAtLogin);
      ResultSet row = statement.getResultSet();
      row.next();
      schema = requireNonNullElse(row.getString(1), schema);
      searchPath = row.getString(2);
      losesCommits = row.getBoolean(3);
      mayUsePlPgSql = row.getBoolean(4);
      backend = StallWatch.Backend.read(row, 5);
    }
    backends.accept(backend);
    hasPooler = backend.processId() != processAtLogin;
    if (role == Role.READING) {
      pooled = hasPooler;
      return;
    }
    if (hasPooler) {
      Pooler.refuseTransactionMode(address, connection);
      run(setConfig(settings));
    }
    if (losesCommits) {
      // Source files are archived once COMMIT returns, so the commit must survive a crash.
      set("synchronous_commit", "local");
    }
    if (!notes.containsKey(CLIENT_CHECK)) {
      notes.put(CLIENT_CHECK, Boolean.toString(enableClientCheck()));
    }
  }

  private void chooseSettings(PostgresAddress address, Role role) throws SQLException {
    if (role == Role.READING) {
      settings.put("default_transaction_read_only", "on");
    } else {
      settings.putAll(FOR_WRITING);
      if (Boolean.parseBoolean(notes.get(CLIENT_CHECK))) {
        settings.put(CLIENT_CHECK, CLIENT_CHECK_INTERVAL);
      }
    }
    if (!PostgresConnections.acceptsRowSecurity(address)) {
      // Makes a statement fail where a policy would hide rows from it.
      settings.put("row_security", "off");
    }
    liftTimeLimits(address);
  }

  /** Returns false if the server is older than version 14, or its platform lacks the setting. */
  private boolean enableClientCheck() throws SQLException {
    try {
      set(CLIENT_CHECK, CLIENT_CHECK_INTERVAL);
      return true;
    } catch (SQLException e) {
      if (PostgresFailures.isConnectionLost(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Turns the timeouts off, except those that the user set in the URL's {@code options}. */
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

  /** Returns the schema to use if the URL names none. */
  String schema() {
    return schema;
  }

  /** The {@code search_path} that the session began with. */
  String searchPath() {
    return searchPath;
  }

  /** Returns true if the settings apply only between {@link #begin} and {@link #end}. */
  boolean isPooled() {
    return pooled;
  }

  /** Changes a setting for all later statements. */
  void set(String name, String value) throws SQLException {
    settings.put(name, value);
    if (!pooled || isInTransaction()) {
      run(setConfig(Map.of(name, value)));
    }
  }

  boolean mayUsePlPgSql() {
    return mayUsePlPgSql;
  }

  boolean isBehindPooler() {
    return hasPooler;
  }

  /**
   * Makes the session as it was when it connected. DISCARD ALL would do that too, but it can also
   * drop a role that the URL or the user's settings chose.
   */
  void reset() throws SQLException {
    if (isInTransaction()) {
      run("ROLLBACK");
    }
    // Dropping temporary tables need not wait for the disk.
    run(
        "DISCARD TEMP; SELECT pg_advisory_unlock_all(); RESET ALL; SET LOCAL synchronous_commit = off");
  }

  boolean isInTransaction() throws SQLException {
    return driver().getTransactionState() != TransactionState.IDLE;
  }

  /**
   * Behind a pooler, begins a transaction that has the settings and a snapshot for each statement.
   */
  void begin() throws SQLException {
    begin("READ COMMITTED");
  }

  /** Begins a transaction that only reads, and takes its first snapshot. */
  void begin(String isolation) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "BEGIN ISOLATION LEVEL "
              + isolation
              + " READ ONLY; "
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

  /**
   * Returns a SELECT that applies settings. It uses E-strings, which mean the same whatever {@code
   * standard_conforming_strings} is.
   */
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
