package dev.lockstep.lake.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.DiskCache.Copy;
import dev.lockstep.lake.stores.ObjectStore.Entry;
import dev.lockstep.lake.stores.ObjectStore.Range;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The local copies of the objects that one source or destination reads. Each object is read at a
 * single version: the one in the listing that its path came from, or else the first one seen.
 * Thread-safe.
 */
final class ObjectCopies {
  /**
   * How many bytes to fetch at first. This covers most Parquet footers, and all of a small file.
   */
  private static final int TAIL = 64 << 10;

  /** A Parquet file starts with these bytes, and ends with its footer's length followed by them. */
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  private static final int ENDING = Integer.BYTES + MAGIC.length;

  private final class CachedObject {
    final ObjectPath path;
    final Copy whole;
    volatile @Nullable Entry entry;
    @Nullable Copy footer;

    CachedObject(ObjectPath path) {
      this.path = path;
      this.entry = path.listed().orElse(null);
      this.whole =
          named(path, () -> entry().bytes(), local -> Transfers.download(path, entry(), local));
    }

    Entry entry() {
      Entry known = entry;
      if (known == null) {
        known = path.bucket().entry(path.key()).orElseThrow(() -> Storage.missing(path));
        entry = known;
      }
      return known;
    }

    boolean isOutdatedBy(ObjectPath other) {
      Entry known = entry;
      return other
          .listed()
          .filter(listed -> known == null || !listed.version().equals(known.version()))
          .isPresent();
    }
  }

  private final DiskCache cache;
  private final Map<ObjectPath, CachedObject> objects = new ConcurrentHashMap<>();
  private final Queue<Copy> all = new ConcurrentLinkedQueue<>();

  ObjectCopies(DiskCache cache) {
    this.cache = cache;
  }

  private Copy named(ObjectPath path, LongSupplier size, Consumer<Path> filler) {
    Copy copy = cache.copy(path, size, filler);
    all.add(copy);
    return copy;
  }

  private CachedObject of(ObjectPath path) {
    return objects.compute(
        path,
        (same, known) ->
            known == null || known.isOutdatedBy(path) ? new CachedObject(path) : known);
  }

  Path readable(ObjectPath path) {
    return of(path).whole.file();
  }

  Path fetched(ObjectPath path) {
    Copy copy = of(path).whole;
    cache.hold(List.of(copy)).close();
    return copy.file();
  }

  /**
   * Returns the object's size and version, if it was written here or its version is already known.
   */
  Optional<Entry> entry(ObjectPath path) {
    return Optional.ofNullable(objects.get(path)).map(known -> known.entry);
  }

  /**
   * Returns a local file with at least the Parquet footer, which is enough for DuckDB's metadata
   * functions.
   */
  Path footer(ObjectPath path) {
    CachedObject object = of(path);
    synchronized (object) {
      if (object.footer == null && !object.whole.isPresent()) {
        fetchMetadata(object);
      }
      if (object.whole.isPresent() || object.entry().bytes() <= TAIL) {
        return object.whole.file();
      } else if (object.footer == null) {
        byte[] bytes = tail(object);
        int size = bytes.length;
        object.footer =
            named(
                path,
                () -> size,
                local -> Storage.run(local, () -> Files.write(local, tail(object))));
        cache.write(object.footer, local -> Storage.run(local, () -> Files.write(local, bytes)));
      }
      return object.footer.file();
    }
  }

  /**
   * Finds an object's size and version with one request, which also fetches all of a small object.
   */
  private void fetchMetadata(CachedObject object) {
    if (object.entry == null) {
      Range start =
          object
              .path
              .bucket()
              .get(object.path.key(), 0, TAIL, null)
              .orElseThrow(() -> Storage.missing(object.path));
      object.entry = start.entry();
      if (start.entry().bytes() <= TAIL) {
        cache.write(
            object.whole,
            local -> Storage.run(local, () -> Files.write(local, start.bytes().array())));
      }
    }
  }

  /**
   * Returns the magic bytes followed by the footer. The end of a corrupt file is returned as it is,
   * so that DuckDB reports the error.
   */
  private static byte[] tail(CachedObject object) {
    long size = object.entry().bytes();
    ByteBuffer end =
        Transfers.read(object.path, object.entry(), size - TAIL, TAIL)
            .order(ByteOrder.LITTLE_ENDIAN);
    long length = Integer.toUnsignedLong(end.getInt(TAIL - ENDING)) + ENDING;
    if (end.slice(TAIL - MAGIC.length, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))
        && length <= Math.min(size, Integer.MAX_VALUE / 2)) {
      end =
          length > TAIL
              ? Transfers.read(object.path, object.entry(), size - length, (int) length)
              : end.position(TAIL - (int) length);
    }
    return ByteBuffer.allocate(MAGIC.length + end.remaining()).put(MAGIC).put(end).array();
  }

  /**
   * Uploads the file that the writer creates, and keeps it as the local copy. Returns false if the
   * object already exists.
   */
  boolean create(ObjectPath path, Consumer<Path> writer) {
    CachedObject object = new CachedObject(path);
    cache.write(
        object.whole,
        local -> {
          writer.accept(local);
          object.entry =
              Transfers.upload(local, path)
                  .map(
                      version ->
                          new Entry(
                              path.key(),
                              Storage.get(local, () -> Files.size(local)),
                              Instant.now(),
                              version))
                  .orElse(null);
        });
    if (object.entry == null) {
      cache.forget(object.whole);
      return false;
    }
    objects.put(path, object);
    return true;
  }

  /** Drops the local copy of an object that has been deleted. */
  void forget(ObjectPath path) {
    CachedObject object = objects.remove(path);
    if (object != null) {
      cache.forget(object.whole);
    }
  }

  void close() {
    all.forEach(cache::forget);
  }
}
