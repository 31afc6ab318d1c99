package dev.lockstep.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Errors;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A parsed PostgreSQL URL. Its text form has no password.
 *
 * @param server host and port
 * @param schema empty for the user's current schema
 * @param properties for the driver, the user and password among them
 */
record PostgresAddress(
    String server, String database, String schema, Map<String, String> properties) {

  /** Where libpq's name for a parameter differs from the driver's. */
  private static final Map<String, String> DRIVER_NAMES =
      Map.of("connect_timeout", "connectTimeout", "application_name", "ApplicationName");

  static PostgresAddress parse(Endpoint endpoint) {
    ServerUrl url =
        ServerUrl.parse(endpoint)
            .orElseThrow(
                () ->
                    Errors.usage(
                        "A PostgreSQL URL is not understood. Write it as"
                            + " postgresql://user:password@host:port/database?schema=name."));
    Map<String, String> properties = new HashMap<>();
    properties.put("user", ServerUrl.or(url.user(), "PGUSER", System.getProperty("user.name")));
    String password = ServerUrl.or(url.password(), "PGPASSWORD", "");
    if (!password.isEmpty()) {
      properties.put("password", password);
    }
    url.parameters()
        .forEach((name, value) -> properties.put(DRIVER_NAMES.getOrDefault(name, name), value));
    String schema = requireNonNullElse(properties.remove("schema"), "");
    return new PostgresAddress(
        ServerUrl.or(url.host(), "PGHOST", "localhost")
            + ":"
            + ServerUrl.or(url.port(), "PGPORT", "5432"),
        ServerUrl.or(url.database(), "PGDATABASE", properties.getOrDefault("user", "")),
        schema,
        properties);
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + server + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** Whether one session could serve both addresses. */
  boolean sharesSessionWith(PostgresAddress other) {
    UnaryOperator<String> canonical = name -> name.replaceFirst("^localhost:", "127.0.0.1:");
    return canonical.apply(server).equals(canonical.apply(other.server))
        && database.equals(other.database)
        && Stream.of("user", "options", "currentSchema", PostgresConnections.ALLOW_ROW_SECURITY)
            .allMatch(name -> Objects.equals(properties.get(name), other.properties.get(name)));
  }

  @Override
  public String toString() {
    return "postgresql://" + server + "/" + database;
  }
}
