package dev.lockstep.cloud;

import dev.lockstep.lake.stores.ObjectStore;
import dev.lockstep.pipeline.StorageOption;
import dev.lockstep.text.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every request to a store has in common. */
public final class Requests {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** How long a connection may be silent. */
  public static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private Requests() {}

  /** The first of some variables that is set. */
  public static Optional<String> variable(Map<String, String> environment, String... names) {
    return Stream.of(names)
        .map(environment::get)
        .filter(value -> value != null && !value.isBlank())
        .map(String::strip)
        .findFirst();
  }

  /** Refuses an endpoint without showing it, since it may hold a secret by mistake. */
  public static URI endpoint(String url, StorageOption option) {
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

  /** The store refuses a body that does not have this digest. */
  public static byte[] md5(byte[] body) {
    try {
      return MessageDigest.getInstance("MD5").digest(body);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has MD5", e);
    }
  }

  public static String version(@Nullable String etag) {
    return String.valueOf(etag).replaceAll("^\"|\"$", "");
  }

  public static @Nullable String etag(@Nullable String version) {
    return version == null ? null : '"' + version + '"';
  }

  /** The size of a whole object, by the {@code Content-Range} of a reply that has some of it. */
  public static long size(@Nullable String range, long length) {
    return range == null ? length : Long.parseLong(range.substring(range.lastIndexOf('/') + 1));
  }

  /** Stores answer a range of an empty object with this status. */
  public static final int NO_SUCH_RANGE = 416;

  /** What is read of an object that has no bytes in a range. */
  public static ObjectStore.Range nothingOf(ObjectStore.Head object) {
    return new ObjectStore.Range(object.entry(), ByteBuffer.allocate(0));
  }
}
