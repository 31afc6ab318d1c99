package dev.lockstep.sql.sqlserver;

import static java.util.Objects.requireNonNull;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.lockstep.sql.MinimumVersion;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Opens connections with Microsoft's driver. */
final class SqlServerConnections {
  private static final String URL = "jdbc:sqlserver://";
  private static final MinimumVersion MINIMUM_VERSION =
      new MinimumVersion("SQL Server 2012", 11, 0, 0);
  private static final String SOCKET_TIMEOUT = "socketTimeout";
  private static final String SCHEME = "authenticationScheme";
  private static final int MAX_PORT = 65_535;

  private static final List<String> OWN =
      List.of(
          SqlServerAddress.SCHEMA,
          SqlServerAddress.SNAPSHOT,
          SqlServerAddress.DATE_FORMAT,
          SqlServerAddress.ALLOW_ROW_SECURITY);

  /**
   * Defaults that the URL may override. The driver does not retry, because Lockstep retries the
   * whole run.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "applicationName",
          "lockstep",
          "loginTimeout",
          "15",
          "lockTimeout",
          "300000",
          "connectRetryCount",
          "0");

  /** Settings that the URL cannot override, because exact and streamed reads depend on them. */
  private static final Map<String, String> FIXED =
      Map.of(
          "sendTimeAsDatetime", "false", "responseBuffering", "adaptive", "selectMethod", "direct");

  private SqlServerConnections() {}

  static Connection open(SqlServerAddress address) throws SQLException {
    Connection connection = requireNonNull(new SQLServerDriver().connect(URL, properties(address)));
    return MINIMUM_VERSION.require(connection, address);
  }

  /**
   * Builds the driver's properties, and rejects unknown parameters. The driver would ignore them,
   * so a typo such as "shema" would silently select the wrong tables.
   */
  static Properties properties(SqlServerAddress address) {
    Map<String, DriverPropertyInfo> known = known(address);
    Properties properties = new Properties();
    properties.putAll(DEFAULTS);
    String[] server = address.host().split("\\\\", 2);
    properties.put("serverName", server[0].replaceAll("[\\[\\]]", ""));
    if (server.length > 1) {
      properties.put("instanceName", server[1]);
    }
    if (!address.port().isEmpty()) {
      if (Integer.parseInt(address.port()) > MAX_PORT) {
        throw Errors.usage("%s is not a valid address. Check its port.", address);
      }
      properties.put("portNumber", address.port());
    }
    properties.put("databaseName", address.database());
    address
        .parameters()
        .forEach(
            (name, value) -> {
              DriverPropertyInfo property = known.get(name);
              if (property != null) {
                properties.put(property.name, isFlag(property) ? flag(value) : value);
              } else if (OWN.stream().noneMatch(name::equalsIgnoreCase)) {
                List<String> names = Stream.concat(OWN.stream(), known.keySet().stream()).toList();
                throw Errors.usage(
                    "%s: unknown parameter \"%s\". %s", address, name, Words.suggest(name, names));
              }
            });
    properties.computeIfPresent(
        SOCKET_TIMEOUT, (name, seconds) -> milliseconds(address, seconds.toString()));
    completeDomainLogin(properties);
    properties.putAll(FIXED);
    return properties;
  }

  /** The URL gives seconds, as for the other databases, but the driver expects milliseconds. */
  private static String milliseconds(SqlServerAddress address, String seconds) {
    if (!seconds.matches("\\d{1,6}")) {
      throw Errors.usage(
          "%s: the parameter %s must be a whole number of seconds.", address, SOCKET_TIMEOUT);
    }
    return seconds + "000";
  }

  /**
   * Sets up a login of the form DOMAIN\name; only a domain login can contain a backslash. The
   * driver needs the domain as a separate property, and ignores authenticationScheme unless
   * integratedSecurity is on.
   */
  private static void completeDomainLogin(Properties properties) {
    String[] login = properties.getProperty("user", "").split("\\\\", 2);
    if (login.length == 2 && !properties.containsKey("authentication")) {
      properties.putIfAbsent(SCHEME, "NTLM");
      if (properties.getProperty(SCHEME).equalsIgnoreCase("NTLM")) {
        properties.putIfAbsent("domain", login[0]);
        properties.put("user", login[1]);
      }
    }
    if (properties.getProperty(SCHEME, "").matches("(?i)NTLM|JavaKerberos")) {
      properties.putIfAbsent("integratedSecurity", "true");
    }
  }

  private static Map<String, DriverPropertyInfo> known(SqlServerAddress address) {
    Map<String, DriverPropertyInfo> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    try {
      for (DriverPropertyInfo property : new SQLServerDriver().getPropertyInfo(URL, null)) {
        known.put(property.name, property);
      }
    } catch (SQLException e) {
      throw SqlServerFailures.translate(address, e);
    }
    return known;
  }

  private static boolean isFlag(DriverPropertyInfo property) {
    return property.choices != null && List.of(property.choices).contains("true");
  }

  /** Accepts "yes" and "no", which ODBC connection strings use. */
  private static String flag(String value) {
    return value.equalsIgnoreCase("yes") ? "true" : value.equalsIgnoreCase("no") ? "false" : value;
  }
}
