package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.text.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A REST catalog's address and authentication settings.
 *
 * @param uri the URL up to, but not including, {@code /v1/config}
 * @param settings under the property names of Iceberg's own clients; some values are secret
 */
record RestAddress(String uri, Map<String, String> settings) implements CatalogAddress.Catalog {
  static final String TOKEN = "token";
  static final String CREDENTIAL = "credential";
  static final String TOKEN_SERVER = "oauth2-server-uri";
  static final String WAREHOUSE = "warehouse";
  static final String HEADER = "header.";
  static final String CONNECTION_TIMEOUT = "rest.client.connection-timeout-ms";
  static final String SOCKET_TIMEOUT = "rest.client.socket-timeout-ms";
  static final String RETRIES = "rest.client.max-retries";

  /** The settings that are passed unchanged in an OAuth2 token request. */
  static final List<String> TOKEN_FIELDS = List.of("scope", "audience", "resource");

  private static final String PREFIX = "prefix";
  private static final String PROXY_HOST = "rest.client.proxy.hostname";
  private static final String PROXY_PORT = "rest.client.proxy.port";
  private static final String PORT =
      "[1-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5]";
  private static final String FROM_ENVIRONMENT = "env:";
  private static final List<String> NUMBERS =
      List.of(CONNECTION_TIMEOUT, SOCKET_TIMEOUT, RETRIES, PROXY_PORT);

  /** The names of all settings except HTTP headers. */
  static final List<String> NAMES =
      Stream.of(
              List.of(TOKEN, CREDENTIAL, TOKEN_SERVER, WAREHOUSE, PREFIX, PROXY_HOST),
              TOKEN_FIELDS,
              NUMBERS)
          .flatMap(List::stream)
          .toList();

  /** Validates the settings. The error messages never quote a value, because it may be secret. */
  static RestAddress parse(String uri, Map<String, String> written) {
    requireUrl("uri", uri);
    Map<String, String> settings = new TreeMap<>();
    written.forEach((name, text) -> settings.put(name, value(name, text)));
    settings.values().removeIf(String::isEmpty);
    if (settings.containsKey(TOKEN_SERVER)) {
      requireUrl(TOKEN_SERVER, settings.get(TOKEN_SERVER).replaceFirst("\\?.*", ""));
    }
    for (String name : NUMBERS) {
      if (!settings
          .getOrDefault(name, "1")
          .matches(name.equals(PROXY_PORT) ? PORT : "[1-9]\\d{0,8}")) {
        throw Errors.usage(
            "The catalog's %s is out of range. Write a whole number above zero.", name);
      }
    }
    if (settings.containsKey(PROXY_HOST) != settings.containsKey(PROXY_PORT)) {
      throw Errors.usage("The catalog's proxy needs both %s and %s.", PROXY_HOST, PROXY_PORT);
    }
    return new RestAddress(uri.replaceFirst("/+$", ""), settings);
  }

  private static String value(String name, String written) {
    // Secret masking stops at a space or semicolon, so the rest of the value would leak.
    if (isSecret(name) && written.strip().matches("(?s).*[\\s;].*")) {
      throw Errors.usage(
          "The catalog's %s has a space or a semicolon. Write them as %%20 and %%3B, or give the value as env:VARIABLE.",
          name);
    }
    String value = PathEncoding.unescape(written);
    if (written.startsWith(FROM_ENVIRONMENT)) {
      String variable = written.substring(FROM_ENVIRONMENT.length());
      value = requireNonNullElse(System.getenv(variable), "");
      if (value.isBlank()) {
        throw Errors.usage(
            "The catalog's %s should come from the environment variable %s, which is not"
                + " set. Export it.",
            name, variable);
      }
    }
    if (value.strip().chars().anyMatch(Character::isISOControl)) {
      throw Errors.usage(
          "The catalog's %s has a line break or another control character. Remove it.", name);
    }
    return value.strip();
  }

  private static void requireUrl(String name, String url) {
    boolean usable;
    try {
      URI parsed = new URI(url);
      usable =
          url.matches("https?://[^/@?#]+(/[^?#]*)?")
              && parsed.getRawAuthority().matches("(\\[.*]|[^:]+)(:(" + PORT + "))?");
    } catch (URISyntaxException e) {
      usable = false;
    }
    if (!usable) {
      throw Errors.usage(
          "The catalog's %s cannot be used. Write it as https://host:port/path, with no user or password: those go into credential.",
          name);
    }
  }

  private static boolean isSecret(String name) {
    return name.equals(TOKEN) || name.equals(CREDENTIAL) || name.startsWith(HEADER);
  }

  Optional<String> setting(String name) {
    return Optional.ofNullable(settings.get(name));
  }

  /** Returns the values that must never appear in a message. */
  Stream<String> secrets() {
    return settings.entrySet().stream()
        .filter(setting -> isSecret(setting.getKey()))
        .map(
            setting ->
                setting
                    .getValue()
                    .replaceFirst(
                        setting.getKey().equals(CREDENTIAL) ? "^[^:]*:" : "^(Bearer|Basic) ", ""));
  }

  @Override
  public String location(String namespace) {
    return this + " " + namespace;
  }

  /** Identifies the catalog without revealing any secret. */
  @Override
  public String toString() {
    return Stream.concat(
            Stream.of(uri), Stream.of(WAREHOUSE, PREFIX).flatMap(name -> setting(name).stream()))
        .collect(joining(" "));
  }
}
