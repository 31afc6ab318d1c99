package dev.lockstep.sql.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed SQL Server URL. {@link #toString} leaves out the password.
 *
 * @param host may end in a backslash and an instance name
 * @param port empty for 1433, or for the port of the named instance
 * @param parameters with case-insensitive names, including the user and password
 */
record SqlServerAddress(String host, String port, String database, Map<String, String> parameters) {
  static final String SCHEMA = "schema";
  static final String SNAPSHOT = "snapshot";
  static final String DATE_FORMAT = "dateFormat";
  static final String ALLOW_ROW_SECURITY = "allowRowSecurity";

  private static final String SERVER =
      "(?<host>\\[[\\w:.%]+]|[\\w.-]*(?:(?:\\\\|%5[cC])[\\w$#]+)?)(?:[:,](?<port>\\d{1,5}))?";

  /**
   * A password from an environment variable is seldom percent-encoded, so any character is allowed.
   */
  private static final Pattern URL =
      Pattern.compile(
          "//(?:(?<user>[^:/?;]*?)(?::(?<password>(?:(?!/[^/@]*\\?\\w+=).)*))?@)?"
              + SERVER
              + "(?:/(?<database>[^?@;]*))?(?:\\?(?<parameters>.*))?",
          Pattern.DOTALL);

  /** The JDBC driver's own URL format, in which braces quote a value. */
  private static final Pattern DRIVER_URL =
      Pattern.compile("//" + SERVER + ";(?<parameters>\\s*[\\w ]+=.*)", Pattern.DOTALL);

  private static final Pattern DRIVER_PARAMETER =
      Pattern.compile(
          "\\G[\\s;]*([\\w ]+?)\\s*=\\s*(?:\\{((?:[^}]|}})*+)}\\s*|([^;]*))(?:;[\\s;]*|$)");

  static SqlServerAddress parse(Endpoint endpoint) {
    Map<String, String> parameters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Matcher url = DRIVER_URL.matcher(endpoint.location());
    if (url.matches()) {
      readDriverParameters(url.group("parameters"), parameters);
    } else if (url.usePattern(URL).matches()) {
      for (String part : List.of("user", "password", "database")) {
        Optional.ofNullable(url.group(part))
            .ifPresent(value -> parameters.put(part, ServerUrl.decode(value)));
      }
      ServerUrl.readParameters(url.group("parameters"), parameters);
    } else {
      throw malformed("is not understood");
    }
    String database = requireNonNullElse(parameters.remove("database"), "");
    database = requireNonNullElse(parameters.remove("databaseName"), database);
    if (database.isEmpty()) {
      throw malformed("names no database");
    }
    // SQLAlchemy URLs name an ODBC driver, which is ignored.
    List.of("", "driver").forEach(parameters::remove);
    requireOneOf(parameters, SNAPSHOT, "true", "false");
    requireOneOf(parameters, ALLOW_ROW_SECURITY, "true", "false");
    requireOneOf(parameters, DATE_FORMAT, "ymd", "dmy", "mdy");
    String host = url.group("host").replaceFirst("%5[cC]", "\\\\");
    return new SqlServerAddress(
        host.isEmpty() ? "localhost" : host,
        requireNonNullElse(url.group("port"), ""),
        database,
        parameters);
  }

  private static void readDriverParameters(String text, Map<String, String> parameters) {
    int end = 0;
    for (Matcher pair = DRIVER_PARAMETER.matcher(text); pair.find(); end = pair.end()) {
      String name = pair.group(1).equalsIgnoreCase("userName") ? "user" : pair.group(1);
      parameters.put(
          name, pair.group(2) != null ? pair.group(2).replace("}}", "}") : pair.group(3).strip());
    }
    if (end < text.length()) {
      throw malformed("is not understood");
    }
  }

  private static LockstepException malformed(String how) {
    return Errors.usage(
        "A SQL Server URL %s. Write it as sqlserver://user:password@host:port/database?schema=name.",
        how);
  }

  private static void requireOneOf(Map<String, String> parameters, String name, String... values) {
    if (parameters.containsKey(name) && !List.of(values).contains(parameters.get(name))) {
      throw Errors.usage(
          "The parameter %s of a SQL Server URL must be %s.", name, String.join(" or ", values));
    }
  }

  /** Returns "" for the user's default schema. */
  String schema() {
    return parameters.getOrDefault(SCHEMA, "");
  }

  boolean wantsSnapshots() {
    return !"false".equals(parameters.get(SNAPSHOT));
  }

  boolean acceptsRowSecurity() {
    return "true".equals(parameters.get(ALLOW_ROW_SECURITY));
  }

  Optional<String> dateFormat() {
    return Optional.ofNullable(parameters.get(DATE_FORMAT));
  }

  @Override
  public String toString() {
    return "sqlserver://" + host + (port.isEmpty() ? "" : ":" + port) + "/" + database;
  }
}
