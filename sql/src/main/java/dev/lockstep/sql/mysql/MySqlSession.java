package dev.lockstep.sql.mysql;

import dev.lockstep.sql.MinimumVersion;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.mariadb.jdbc.Driver;

/**
 * A session's settings, and the facts about its server that are read at login.
 *
 * @param server a text that identifies the server
 * @param zone the UTC offset of the server's default time zone
 * @param foldsTableNames whether table names are case-insensitive
 * @param allowsLocalInfile whether the server allows LOAD DATA LOCAL
 * @param requiresPrimaryKeys whether it rejects a new table without a primary key, or adds one
 *     itself
 * @param modes the session's {@code sql_mode}, without the strict flag
 */
record MySqlSession(
    MySqlDialect dialect,
    String server,
    ZoneOffset zone,
    boolean foldsTableNames,
    boolean allowsLocalInfile,
    boolean requiresPrimaryKeys,
    String modes) {
  enum Role {
    READING,
    WRITING
  }

  /** The next engine on the connection must find the zone that the server gave the session. */
  static final String RESTORE_ZONE = "SET time_zone = @lockstep_zone";

  static final int LOCK_WAIT_SECONDS = 60;

  private static final MinimumVersion MINIMUM_MYSQL = new MinimumVersion("MySQL 8.0.23", 8, 0, 23);
  private static final MinimumVersion MINIMUM_MARIADB =
      new MinimumVersion("MariaDB 10.5", 10, 5, 0);

  private static final Map<String, String> DRIVER =
      Map.of(
          "connectTimeout", "10000",
          "tcpKeepIdle", "60",
          "tcpKeepInterval", "10",
          "tinyInt1isBit", "false",
          "yearIsDateType", "false",
          "forceConnectionTimeZoneToSession", "false",
          "jdbcCompliantTruncation", "false",
          "permitRedirect", "false",
          "connectionAttributes", "program_name:lockstep");

  /**
   * Always on, so that a double-quoted name in {@code scope} is a column here as in other
   * databases, and not a string. The server's choice for {@link #PIPES} is kept.
   */
  private static final String QUOTES = "ANSI_QUOTES";

  private static final String PIPES = "PIPES_AS_CONCAT";

  /**
   * The network timeouts are long, because either side of a copy may wait a long time for the
   * other.
   */
  private static final String SETTINGS =
      """
      time_zone = '+00:00', autocommit = 1, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, \
      sql_big_selects = 1, sql_safe_updates = 0, max_sort_length = 4096, sort_buffer_size = 33554432, \
      lock_wait_timeout = %1$s, innodb_lock_wait_timeout = %1$s, \
      net_read_timeout = 28800, net_write_timeout = 28800, wait_timeout = 28800"""
          .formatted(LOCK_WAIT_SECONDS);

  /**
   * Turns timeouts off: a copy is one long statement, and may sit idle in a transaction while it
   * waits for the other side.
   */
  private static final String SETTINGS_MARIADB =
      """
      max_error_count = 1024, max_statement_time = 0, idle_transaction_timeout = 0, \
      idle_readonly_transaction_timeout = 0, idle_write_transaction_timeout = 0""";

  /**
   * Omits {@code max_error_count}: MySQL's default is 1,024, and only administrators may change it.
   */
  private static final String SETTINGS_MYSQL = "max_execution_time = 0";

  private static final String WRITING =
      """
      completion_type = 0, sql_notes = 1, sql_quote_show_create = 1, default_storage_engine = InnoDB, \
      tmp_table_size = 67108864, max_heap_table_size = 67108864, join_buffer_size = 33554432""";

  /**
   * Temporary tables use Aria, because InnoDB would never release their disk space. A {@code
   * join_cache_level} of 3 or more would scan tables where an index lookup is enough.
   */
  private static final String WRITING_MARIADB =
      "join_cache_level = 2, default_tmp_storage_engine = Aria";

  /** Connects with TLS if the server offers it, unless the URL says otherwise. */
  static Connection connect(MySqlAddress address, Role role) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(DRIVER);
    properties.put(
        "sslMode", address.properties().containsKey("serverSslCert") ? "verify-full" : "trust");
    properties.putAll(address.properties());
    properties.put("database", role == Role.READING ? address.schema() : address.database());
    properties.put("allowLocalInfile", Boolean.toString(role == Role.WRITING));
    String url = "jdbc:mariadb://" + address.server() + "/";
    try {
      return supported(new Driver().connect(url, properties), address);
    } catch (SQLException e) {
      boolean asked =
          Stream.of("sslMode", "serverSslCert", "keyStore")
              .anyMatch(address.properties()::containsKey);
      if (asked || !String.valueOf(e.getMessage()).contains("ssl not enabled in the server")) {
        throw e;
      }
      properties.put("sslMode", "disable");
      return supported(new Driver().connect(url, properties), address);
    }
  }

  private static Connection supported(Connection connection, MySqlAddress address)
      throws SQLException {
    return (isMariaDb(connection) ? MINIMUM_MARIADB : MINIMUM_MYSQL).require(connection, address);
  }

  private static boolean isMariaDb(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("MariaDB");
  }

  /** Sets every session variable that affects how values are printed, compared or stored. */
  static MySqlSession start(Connection connection, Role role) throws SQLException {
    boolean mariadb = isMariaDb(connection);
    try (Statement statement = connection.createStatement()) {
      MySqlSession session = describe(statement, mariadb, role);
      statement.execute("SET @lockstep_zone = @@time_zone");
      // At REPEATABLE READ, copying rows to a temporary table would lock them all.
      statement.execute(
          "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
              + (role == Role.READING ? ", READ ONLY" : ""));
      statement.execute(
          "SET SESSION %s, %s, %s, %s"
              .formatted(
                  SETTINGS,
                  mariadb ? SETTINGS_MARIADB : SETTINGS_MYSQL,
                  session.strict(),
                  role == Role.READING
                      ? "sql_notes = 0"
                      : WRITING
                          + ", collation_connection = "
                          + session.dialect.collation()
                          + (mariadb ? ", " + WRITING_MARIADB : "")));
      return session;
    }
  }

  /**
   * Reads the server's settings. MariaDB is identified by host name, port and {@code server_id},
   * because its own unique id changes with the network card, as in a restarted container.
   */
  private static MySqlSession describe(Statement statement, boolean mariadb, Role role)
      throws SQLException {
    try (ResultSet row =
        statement.executeQuery(
            """
            SELECT @@max_allowed_packet, %s, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW()),
              @@lower_case_table_names, @@local_infile + 0, @@sql_mode, %s LIMIT 1"""
                .formatted(
                    mariadb ? "CONCAT_WS(' ', @@hostname, @@port, @@server_id)" : "@@server_uuid",
                    // Only MySQL 8.0.30 and later have the variable in the versioned comment.
                    mariadb
                        ? "@@innodb_force_primary_key + 0"
                        : "@@sql_require_primary_key + 0 /*!80030 + @@sql_generate_invisible_primary_key */"))) {
      row.next();
      String own =
          role == Role.READING
              ? "ALLOW_INVALID_DATES"
              : "NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION";
      String modes = QUOTES + "," + own + (row.getString(6).contains(PIPES) ? "," + PIPES : "");
      return new MySqlSession(
          new MySqlDialect(mariadb, row.getLong(1), false),
          row.getString(2),
          ZoneOffset.ofTotalSeconds(row.getInt(3)),
          row.getInt(4) != 0,
          row.getInt(5) != 0,
          row.getInt(7) != 0,
          modes);
    }
  }

  /**
   * Returns the {@code sql_mode} assignment under which a write fails where a SELECT only warns.
   */
  String strict() {
    return "sql_mode = 'STRICT_ALL_TABLES," + modes + "'";
  }

  String lenient() {
    return "sql_mode = '" + modes + "'";
  }
}
