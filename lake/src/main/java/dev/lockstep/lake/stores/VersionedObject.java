package dev.lockstep.lake.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.stores.ObjectStore.Range;
import dev.lockstep.text.Errors;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of an object that is always read and replaced as a whole. */
public final class VersionedObject {
  private static final int MAX_ATTEMPTS = 30;

  private final ObjectPath path;
  private final byte[] bytes;
  private final @Nullable String version;

  private VersionedObject(ObjectPath path, byte[] bytes, @Nullable String version) {
    this.path = path;
    this.bytes = bytes;
    this.version = version;
  }

  /** Returns the snapshot of an object that is assumed not to exist, without sending a request. */
  static VersionedObject absent(Path path) {
    return new VersionedObject((ObjectPath) path, new byte[0], null);
  }

  public static VersionedObject read(Path path) {
    ObjectPath object = (ObjectPath) path;
    Optional<Range> start = object.bucket().get(object.key(), 0, Transfers.PART, null);
    if (start.isEmpty()) {
      return absent(path);
    }
    ObjectStore.Entry entry = start.get().entry();
    ByteBuffer all = ByteBuffer.allocate(Math.toIntExact(entry.bytes())).put(start.get().bytes());
    if (all.hasRemaining()) {
      all.put(Transfers.read(object, entry, all.position(), all.remaining()));
    }
    return new VersionedObject(object, all.array(), entry.version());
  }

  /** Returns the content, which is empty if the object does not exist. */
  public byte[] bytes() {
    return bytes.clone();
  }

  Optional<String> version() {
    return Optional.ofNullable(version);
  }

  Optional<String> text() {
    return version().map(exists -> new String(bytes, UTF_8));
  }

  /**
   * Replaces the content. Returns empty if the object has changed since this snapshot was taken.
   */
  Optional<VersionedObject> replace(byte[] content) {
    return path.bucket()
        .put(path.key(), content, version)
        .map(next -> new VersionedObject(path, content, next));
  }

  /**
   * Applies a change with compare-and-swap. If another writer comes first, reads the object again
   * and retries.
   */
  public VersionedObject update(Function<VersionedObject, byte[]> change) {
    VersionedObject seen = this;
    for (int race = 0; race < MAX_ATTEMPTS; race++) {
      byte[] content = change.apply(seen);
      Optional<VersionedObject> written =
          Arrays.equals(content, seen.bytes) ? Optional.of(seen) : seen.replace(content);
      if (written.isPresent()) {
        return written.get();
      } else if (race > 0) {
        BucketClient.backOff(race / 2);
      }
      seen = read(path);
    }
    throw Errors.retryable("%s kept changing while it was being written.", path);
  }
}
