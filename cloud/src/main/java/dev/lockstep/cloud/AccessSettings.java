package dev.lockstep.cloud;

import dev.lockstep.pipeline.StorageOption;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.text.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Looks up a store's endpoint and credentials in the storage block and in environment variables.
 */
public final class AccessSettings {
  private final StorageSettings block;
  private final Map<String, String> environment;

  public AccessSettings(StorageSettings block, Map<String, String> environment) {
    this.block = block;
    this.environment = environment;
  }

  /**
   * Returns the option from the storage block, or else the first of these variables that is set.
   */
  public Optional<String> get(StorageOption option, String... variables) {
    return block.get(option).or(() -> variable(variables));
  }

  /** Returns the value of the first of these variables that is set and not blank. */
  public Optional<String> variable(String... names) {
    return Stream.of(names)
        .map(environment::get)
        .filter(value -> value != null && !value.isBlank())
        .map(String::strip)
        .findFirst();
  }

  /**
   * Returns the endpoint. The error for an invalid one does not quote it, since it may hold a
   * secret.
   */
  public Optional<URI> endpoint(StorageOption option, String... variables) {
    return get(option, variables).map(url -> parseEndpoint(url, option));
  }

  private static URI parseEndpoint(String url, StorageOption option) {
    try {
      URI uri = new URI(url.replaceFirst("/+$", ""));
      if (url.matches("(?i)https?://.+")
          && uri.getHost() != null
          && uri.getRawUserInfo() == null
          && uri.getRawQuery() == null) {
        return uri;
      }
    } catch (URISyntaxException ignored) {
      // Reported below.
    }
    throw Errors.usage(
        "The endpoint in %s, or in its environment variable, is not a valid URL. Write it"
            + " like https://host:port, with no user or parameters.",
        option);
  }
}
