package dev.lockstep.cloud;

import dev.lockstep.pipeline.StorageOption;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.text.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What says where a store is and who signs in: the storage block, and the environment. */
public final class AccessSettings {
  private final StorageSettings block;
  private final Map<String, String> environment;

  public AccessSettings(StorageSettings block, Map<String, String> environment) {
    this.block = block;
    this.environment = environment;
  }

  /** As the block says, else as the first of these variables that is set. */
  public Optional<String> get(StorageOption option, String... variables) {
    return block.get(option).or(() -> variable(variables));
  }

  /** The first of some variables that is set. */
  public Optional<String> variable(String... names) {
    return Stream.of(names)
        .map(environment::get)
        .filter(value -> value != null && !value.isBlank())
        .map(String::strip)
        .findFirst();
  }

  /** Refuses an endpoint without showing it, since it may hold a secret by mistake. */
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
      // Refused below.
    }
    throw Errors.usage(
        "The endpoint in %s, or in its variable, is not understood. Write it like https://host:port, with no user or parameters.",
        option);
  }
}
