package dev.lockstep.cloud;

import dev.lockstep.lake.stores.ObjectStore;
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

  /** A value of an object's metadata, whose names a store may give back in another case. */
  public static Optional<String> noted(@Nullable Map<String, String> metadata, String name) {
    return Stream.ofNullable(metadata)
        .flatMap(all -> all.entrySet().stream())
        .filter(pair -> pair.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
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
