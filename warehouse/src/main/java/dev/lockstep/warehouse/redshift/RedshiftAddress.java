package dev.lockstep.warehouse.redshift;

import static dev.lockstep.warehouse.UrlParameters.ALLOW_ROW_SECURITY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ServerUrl;
import dev.lockstep.text.Errors;
import dev.lockstep.warehouse.UrlParameters;
import java.net.URLEncoder;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Redshift URL. {@link #toString} names the database, without the user and the password. */
record RedshiftAddress(ServerUrl url) {
  private static final String SCHEMA = "schema";

  /** The parameters that the driver gets as they are. */
  private static final List<String> TLS = List.of("ssl", "sslmode", "sslrootcert");

  /** How the URLs of Redshift's JDBC and Python drivers ask for IAM sign-in. */
  private static final Pattern IAM = Pattern.compile("(?i)^iam://|[?&]iam=(true|1)");

  static RedshiftAddress of(Endpoint endpoint) {
    if (IAM.matcher(endpoint.location()).find()) {
      throw Errors.usage(
          "Lockstep has no IAM sign-in for Redshift. Get a temporary user and password from \"aws redshift-serverless get-credentials\" or \"aws redshift get-cluster-credentials\", and write redshift://user:password@host:5439/database, with %%3A for the colon in the user's name.");
    }
    ServerUrl url =
        ServerUrl.parse(endpoint)
            .filter(
                parts ->
                    Stream.of(parts.user(), parts.host(), parts.database())
                        .noneMatch(String::isEmpty))
            .orElseThrow(
                () ->
                    Errors.usage(
                        "%s is not a Redshift URL. Write redshift://user:password@host:5439/database.",
                        endpoint));
    UrlParameters.validate(
        "Redshift",
        url.parameters(),
        Stream.concat(Stream.of(SCHEMA, ALLOW_ROW_SECURITY), TLS.stream()).toList());
    return new RedshiftAddress(url);
  }

  boolean acceptsRowSecurity() {
    return UrlParameters.acceptsRowSecurity(url.parameters());
  }

  /** Equal only for two URLs that one session can serve. */
  String login() {
    return url.user() + "@" + this + (acceptsRowSecurity() ? "?" + ALLOW_ROW_SECURITY : "");
  }

  /** Empty if the URL names none. */
  String schema() {
    return RedshiftDialect.INSTANCE.foldedName(url.parameters().getOrDefault(SCHEMA, ""));
  }

  String schemaOrDefault() {
    return schema().isEmpty() ? "public" : schema();
  }

  private String server() {
    return url.host() + ":" + (url.port().isEmpty() ? "5439" : url.port());
  }

  String jdbcUrl() {
    return "jdbc:redshift://" + server() + "/" + URLEncoder.encode(url.database(), UTF_8);
  }

  /** The driver verifies the server's certificate unless the URL says otherwise. */
  Properties properties() {
    Properties properties = new Properties();
    properties.putAll(url.parameters());
    properties.keySet().retainAll(TLS);
    properties.put("user", url.user());
    properties.put("password", ServerUrl.or(url.password(), "REDSHIFT_PASSWORD", ""));
    properties.put("ApplicationName", "lockstep");
    properties.put("tcpKeepAlive", "true");
    // The driver reads a result ahead of its consumer, by default up to a gigabyte.
    properties.put("fetchRingBufferSize", "32M");
    return properties;
  }

  @Override
  public String toString() {
    return "redshift://" + server() + "/" + url.database();
  }
}
