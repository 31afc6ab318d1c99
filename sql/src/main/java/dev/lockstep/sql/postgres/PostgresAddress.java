package dev.lockstep.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.text.Errors;
import java.net.URL;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed PostgreSQL URL. Its text form has no password.
 *
 * @param server host and port
 * @param schema empty for the user's current schema
 * @param properties for the driver, the user and password among them
 */
record PostgresAddress(
    String server, String database, String schema, Map<String, String> properties) {
  /**
   * A password from a variable is seldom percent-encoded, so it runs to the last at sign that a
   * host follows.
   */
  private static final Pattern URL =
      Pattern.compile(
          "//(?:(?<user>[^:/?]*?)(?::(?<password>(?:(?!/[^/@]*\\?\\w+=).)*))?@)?"
              + "(?<host>\\[[\\w:.%]+]|[\\w.-]*)(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>[^?@]*))?(?:\\?(?<parameters>.*))?",
          Pattern.DOTALL);

  /** Where libpq's name for a parameter differs from the driver's. */
  private static final Map<String, String> DRIVER_NAMES =
      Map.of("connect_timeout", "connectTimeout", "application_name", "ApplicationName");

  static PostgresAddress parse(Endpoint endpoint) {
    Matcher url = URL.matcher(endpoint.location());
    if (!url.matches()) {
      throw Errors.usage(
          "A PostgreSQL URL is not understood. Write it as"
              + " postgresql://user:password@host:port/database?schema=name.");
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("user", part(url, "user", "PGUSER", System.getProperty("user.name")));
    String password = part(url, "password", "PGPASSWORD", "");
    if (!password.isEmpty()) {
      properties.put("password", password);
    }
    for (String parameter : requireNonNullElse(url.group("parameters"), "").split("&")) {
      String[] pair = parameter.split("=", 2);
      if (!parameter.isEmpty()) {
        properties.put(
            DRIVER_NAMES.getOrDefault(pair[0], pair[0]), pair.length > 1 ? decode(pair[1]) : "");
      }
    }
    String schema = requireNonNullElse(properties.remove("schema"), "");
    return new PostgresAddress(
        part(url, "host", "PGHOST", "localhost") + ":" + part(url, "port", "PGPORT", "5432"),
        part(url, "database", "PGDATABASE", properties.getOrDefault("user", "")),
        schema,
        properties);
  }

  private static String part(Matcher url, String group, String variable, String usual) {
    String written = url.group(group);
    if (written != null && !written.isEmpty()) {
      return decode(written);
    }
    return requireNonNullElse(System.getenv(variable), usual);
  }

  /** Text that is not valid percent-encoding is taken as it is. */
  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + server + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** Whether one session could serve both addresses. */
  boolean sharesSessionWith(PostgresAddress other) {
    UnaryOperator<String> canonical = name -> name.replaceFirst("^localhost:", "127.0.0.1:");
    return canonical.apply(server).equals(canonical.apply(other.server))
        && database.equals(other.database)
        && Objects.equals(properties.get("user"), other.properties.get("user"))
        && Objects.equals(properties.get("options"), other.properties.get("options"));
  }

  @Override
  public String toString() {
    return "postgresql://" + server + "/" + database;
  }
}
