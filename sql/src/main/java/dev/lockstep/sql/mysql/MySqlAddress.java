package dev.lockstep.sql.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A parsed MySQL URL. {@link #toString} leaves out the password.
 *
 * @param server host and port
 * @param schema the database that holds the tables: the one in the URL's path, unless the {@code
 *     schema} parameter names another
 * @param properties the driver's properties, including the user and password
 */
record MySqlAddress(String server, String database, String schema, Map<String, String> properties) {
  /**
   * The parameters that a URL may have. The driver's others are not allowed, because they can
   * change how values are read, or let a server request local files.
   */
  private static final List<String> PARAMETERS =
      List.of(
          "schema",
          "user",
          "password",
          "sslMode",
          "serverSslCert",
          "keyStore",
          "keyStorePassword",
          "keyStoreType",
          "allowPublicKeyRetrieval",
          "serverRsaPublicKeyFile",
          "connectTimeout",
          "socketTimeout",
          "charset");

  private static final List<String> SSL_MODES =
      List.of("disable", "trust", "verify-ca", "verify-full");

  static MySqlAddress parse(Endpoint endpoint) {
    ServerUrl url = ServerUrl.parse(endpoint).orElseThrow(() -> malformed("is not understood"));
    Map<String, String> properties = new HashMap<>();
    properties.put("user", url.user().isEmpty() ? System.getProperty("user.name") : url.user());
    properties.put("password", ServerUrl.or(url.password(), "MYSQL_PWD", ""));
    url.parameters().forEach((name, value) -> properties.put(name, checked(name, value)));
    // SQLAlchemy URLs often have a charset. Ignore it, because the connection always uses UTF-8.
    properties.remove("charset");
    String schema = requireNonNullElse(properties.remove("schema"), url.database());
    if (schema.isEmpty()) {
      throw malformed("names no database");
    }
    return new MySqlAddress(
        (url.host().isEmpty() ? "localhost" : url.host())
            + ":"
            + (url.port().isEmpty() ? "3306" : url.port()),
        url.database().isEmpty() ? schema : url.database(),
        schema,
        properties);
  }

  private static LockstepException malformed(String how) {
    return Errors.usage(
        "A MySQL URL %s. Write it as mysql://user:password@host:port/database.", how);
  }

  /**
   * Validates a parameter and returns the driver's value for it. Timeouts are written in seconds,
   * as for PostgreSQL, but the driver expects milliseconds.
   */
  private static String checked(String name, String value) {
    if (!PARAMETERS.contains(name)) {
      throw Errors.usage(
          "A MySQL URL has the unknown parameter \"%s\". %s",
          name, Words.suggest(name, PARAMETERS));
    } else if (name.equals("sslMode") && !SSL_MODES.contains(value)) {
      throw Errors.usage(
          "The parameter sslMode of a MySQL URL must be one of %s.", String.join(", ", SSL_MODES));
    } else if (!name.endsWith("Timeout")) {
      return value;
    } else if (!value.matches("\\d{1,6}")) {
      throw Errors.usage(
          "The parameter %s of a MySQL URL must be a whole number of seconds.", name);
    }
    return value + "000";
  }

  @Override
  public String toString() {
    return "mysql://" + server + "/" + schema;
  }
}
