package dev.lockstep.sql.postgres;

import dev.lockstep.connector.JdbcAddress;
import dev.lockstep.sql.MinimumVersion;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** Opens connections, within a time limit. */
final class PostgresConnections {
  static final String APPLICATION_NAME = "lockstep";

  /**
   * Lockstep's own URL parameter: the seconds without a reply after which {@link StallWatch} checks
   * the server.
   */
  static final String STALL_TIMEOUT = "stallTimeout";

  /**
   * Lockstep's own URL parameter: if true, the rows that row security lets this user see are
   * treated as the whole table.
   */
  static final String ALLOW_ROW_SECURITY = "allowRowSecurity";

  /** Counts the connections that the server, the database and the role all still allow. */
  static final String FREE_CONNECTIONS =
      """
      SELECT least(
        current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
          - (SELECT count(datid) FROM pg_stat_activity),
        (SELECT nullif(datconnlimit, -1) - (SELECT count(*) FROM pg_stat_activity WHERE datid = pg_database.oid)
          FROM pg_database WHERE datname = current_database()),
        (SELECT nullif(rolconnlimit, -1) - (SELECT count(*) FROM pg_stat_activity WHERE usesysid = pg_roles.oid)
          FROM pg_roles WHERE rolname = session_user))""";

  private static final List<String> OWN_PARAMETERS =
      List.of("schema", STALL_TIMEOUT, ALLOW_ROW_SECURITY);

  private static final MinimumVersion MINIMUM_VERSION =
      new MinimumVersion("PostgreSQL 12", 12, 0, 0);
  private static final int CONNECT_SECONDS = 10;
  private static final int CATALOG_SECONDS = 60;

  private PostgresConnections() {}

  /**
   * Loads the driver's classes ahead of the first connection, together with the socket classes and
   * the calendar's locale data, which is slow to load.
   */
  static void loadDriver() {
    Driver.parseURL("jdbc:postgresql:", null);
    new GregorianCalendar().clear();
    try (Socket socket = new Socket()) {
      socket.setTcpNoDelay(true);
    } catch (IOException ignored) {
      // This is only a warm-up. The real connection will report any problem.
    }
  }

  static Connection open(PostgresAddress address) throws SQLException {
    Properties properties = new Properties();
    properties.put("ApplicationName", APPLICATION_NAME);
    properties.put("assumeMinServerVersion", "12");
    properties.put("tcpKeepAlive", "true");
    properties.putAll(address.properties());
    properties.put("preferQueryMode", "simple");
    int connect = seconds(address, "connectTimeout", CONNECT_SECONDS);
    int silence = seconds(address, "socketTimeout", 0);
    // The connect timeout alone would not end a wait for a server that accepts and stays silent.
    properties.put("connectTimeout", Integer.toString(connect));
    properties.put(
        "socketTimeout", Integer.toString(silence > 0 ? Math.min(silence, connect) : connect));
    Connection connection = new Driver().connect(address.jdbcUrl(), properties);
    if (connection == null) {
      throw Errors.usage("%s is not a valid address. Check its host and port.", address);
    }
    connection.setNetworkTimeout(Runnable::run, silence * 1000);
    return MINIMUM_VERSION.require(connection, address);
  }

  /**
   * Returns the address for a library that opens its own connections, such as Iceberg's JDBC
   * catalog. It runs only short statements, so a socket timeout is safe.
   */
  static JdbcAddress forLibrary(PostgresAddress address) {
    refuseUnknown(address);
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "ApplicationName",
                APPLICATION_NAME,
                "socketTimeout",
                Integer.toString(CATALOG_SECONDS)));
    if (!address.schema().isEmpty()) {
      properties.put("currentSchema", PostgresDialect.INSTANCE.quote(address.schema()));
    }
    properties.putAll(address.properties());
    return new JdbcAddress(address.jdbcUrl(), properties);
  }

  static int seconds(PostgresAddress address, String parameter, int defaultValue) {
    String value = address.properties().get(parameter);
    if (value != null && !value.matches("\\d{1,6}")) {
      throw Errors.usage(
          "%s: the parameter %s must be a whole number of seconds.", address, parameter);
    }
    return value == null ? defaultValue : Integer.parseInt(value);
  }

  static boolean acceptsRowSecurity(PostgresAddress address) {
    String value = address.properties().getOrDefault(ALLOW_ROW_SECURITY, "false");
    if (!value.matches("true|false")) {
      throw Errors.usage(
          "%s: the parameter %s must be true or false.", address, ALLOW_ROW_SECURITY);
    }
    return Boolean.parseBoolean(value);
  }

  /**
   * Rejects unknown URL parameters. The driver would ignore them, so a typo such as "shema" would
   * silently select the wrong tables.
   */
  static void refuseUnknown(PostgresAddress address) {
    for (String name : address.properties().keySet()) {
      if (PGProperty.forName(name) == null && !OWN_PARAMETERS.contains(name)) {
        List<String> known = new ArrayList<>(OWN_PARAMETERS);
        Arrays.stream(PGProperty.values()).map(PGProperty::getName).forEach(known::add);
        throw Errors.usage(
            "%s: unknown parameter \"%s\". %s", address, name, Words.suggest(name, known));
      }
    }
  }
}
