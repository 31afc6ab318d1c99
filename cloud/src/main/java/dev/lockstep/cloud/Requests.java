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

/** Timeouts and HTTP details that the S3 and Azure clients share. */
public final class Requests {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** How long a connection may go without receiving data. */
  public static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private Requests() {}

  /**
   * Looks up a value in an object's metadata, ignoring case, since stores may change the case of
   * names.
   */
  public static Optional<String> metadataValue(
      @Nullable Map<String, String> metadata, String name) {
    return Stream.ofNullable(metadata)
        .flatMap(all -> all.entrySet().stream())
        .filter(pair -> pair.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /**
   * Computes the Content-MD5 of a request body, with which the store rejects a corrupted upload.
   */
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

  /**
   * Returns the size of the whole object, from the {@code Content-Range} header of a partial
   * response.
   */
  public static long size(@Nullable String range, long length) {
    return range == null ? length : Long.parseLong(range.substring(range.lastIndexOf('/') + 1));
  }

  /** The HTTP status that stores return for a range request on an empty object. */
  public static final int NO_SUCH_RANGE = 416;

  /** Returns an empty result, for a range that lies beyond the end of the object. */
  public static ObjectStore.Range emptyRange(ObjectStore.Head object) {
    return new ObjectStore.Range(object.entry(), ByteBuffer.allocate(0));
  }
}
