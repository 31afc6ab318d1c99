package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Errors;
import dev.lockstep.warehouse.UrlParameters;
import dev.lockstep.warehouse.UrlParameters.Form;
import java.util.Map;

/** A parsed ClickHouse URL. {@link #toString} leaves out the user and the password. */
record ClickHouseAddress(
    String user,
    String password,
    String host,
    int port,
    String database,
    boolean isSecure,
    boolean acceptsRowSecurity) {
  private static final String SECURE = "secure";
  private static final Map<String, Form> FORMS =
      Map.of(
          SECURE,
          new Form("[01]|true|false", "1 or 0"),
          UrlParameters.ALLOW_ROW_SECURITY,
          Form.BOOLEAN);

  static ClickHouseAddress parse(Endpoint endpoint) {
    ServerUrl url = ServerUrl.parse(endpoint).orElseThrow(() -> malformed("is not understood"));
    UrlParameters.validate("ClickHouse", url.parameters(), FORMS);
    boolean isSecure = url.parameters().getOrDefault(SECURE, "").matches("1|true");
    int usualPort = isSecure ? 8443 : 8123;
    int port = url.port().isEmpty() ? usualPort : Integer.parseInt(url.port());
    if (port > 65_535) {
      throw malformed("has a port above 65535");
    }
    return new ClickHouseAddress(
        ServerUrl.or(url.user(), "CLICKHOUSE_USER", "default"),
        ServerUrl.or(url.password(), "CLICKHOUSE_PASSWORD", ""),
        url.host().isEmpty() ? "localhost" : url.host(),
        port,
        url.database().isEmpty() ? "default" : url.database(),
        isSecure,
        UrlParameters.acceptsRowSecurity(url.parameters()));
  }

  private static LockstepException malformed(String how) {
    return Errors.usage(
        "A ClickHouse URL %s. Write it as clickhouse://user:password@host:8123/database, and add ?secure=1 for TLS.",
        how);
  }

  /** Whether ClickHouse usually speaks its own protocol on the port, or TLS that the URL lacks. */
  boolean hasPortOfOtherProtocol() {
    return port == 9000 || port == 9440 || (port == 8443 && !isSecure);
  }

  String httpUrl() {
    return (isSecure ? "https://" : "http://") + host + ":" + port + "/";
  }

  String server() {
    return "clickhouse://" + host + ":" + port;
  }

  @Override
  public String toString() {
    return server() + "/" + database;
  }
}
