package dev.lockstep.lake.stores;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.storage.Parallel;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.ObjectStore.Condition;
import dev.lockstep.lake.stores.ObjectStore.Entry;
import dev.lockstep.lake.stores.ObjectStore.Upload;
import dev.lockstep.text.Errors;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** Uploads and downloads objects of any size in parts, retrying each part separately. */
final class Transfers {
  static final int PART = 8 << 20;

  private static final int MAX_PARTS = 10_000;

  /** Limits how many parts are in memory at once, across all files and tables. */
  private static final Semaphore IN_MEMORY = new Semaphore(Parallel.REQUESTS);

  private Transfers() {}

  /** Reads a byte range from the version of the object that the entry describes. */
  static ByteBuffer read(ObjectPath file, Entry entry, long from, int length) {
    return file.bucket()
        .get(file.key(), from, length, entry.version())
        .orElseThrow(
            () -> Errors.retryable("%s was replaced or deleted while it was being read.", file))
        .bytes();
  }

  static void download(ObjectPath file, Entry entry, Path local) {
    Storage.run(
        local,
        () -> {
          try (FileChannel out =
              FileChannel.open(local, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            inParts(
                entry.bytes(),
                PART,
                (from, length) ->
                    Storage.run(
                        local,
                        () -> {
                          ByteBuffer bytes = read(file, entry, from, length);
                          for (long at = from; bytes.hasRemaining(); ) {
                            at += out.write(bytes, at);
                          }
                        }));
          }
        });
  }

  /** Uploads a new object and returns its version, or empty if the object already exists. */
  static Optional<String> upload(Path local, ObjectPath file) {
    BucketClient bucket = file.bucket();
    String key = file.key();
    long size = Storage.get(local, () -> Files.size(local));
    if (size <= PART) {
      return bucket.put(key, Storage.get(local, () -> Files.readAllBytes(local)), null);
    }
    int each = Math.toIntExact(Math.max(PART, size / MAX_PARTS + 1));
    Condition absent = BucketClient.condition(null);
    Optional<Upload> started = bucket.send("write", key, to -> to.upload(key, absent));
    Optional<String> version = Optional.empty();
    try {
      Upload upload = started.orElseThrow(() -> uploadAborted(file));
      int parts =
          inParts(
              size,
              each,
              (from, length) -> {
                byte[] bytes = part(local, from, length);
                if (!bucket.run("write", key, to -> upload.put((int) (from / each), bytes))) {
                  throw uploadAborted(file);
                }
              });
      version = bucket.write(key, absent, to -> upload.complete(parts));
      if (version.isEmpty() && bucket.entry(key).isEmpty()) {
        throw uploadAborted(file);
      }
      return version;
    } finally {
      if (version.isEmpty()) {
        started.ifPresent(Transfers::abort);
      }
    }
  }

  private static LockstepException uploadAborted(ObjectPath file) {
    return Errors.retryable("The upload of %s was aborted by another run, or by the store.", file);
  }

  private static void abort(Upload upload) {
    try {
      upload.abort();
    } catch (ObjectStoreException ignored) {
      // The parts are not visible as an object. A run that takes over the table's lock aborts the
      // upload.
    }
  }

  private static byte[] part(Path local, long from, int length) {
    return Storage.get(
        local,
        () -> {
          try (RandomAccessFile in = new RandomAccessFile(local.toFile(), "r")) {
            byte[] bytes = new byte[length];
            in.seek(from);
            in.readFully(bytes);
            return bytes;
          }
        });
  }

  /**
   * Calls the work with each part's offset and length in parallel, and returns the number of parts.
   */
  private static int inParts(long size, int each, BiConsumer<Long, Integer> work) {
    List<Long> starts =
        LongStream.iterate(0, from -> from < size, from -> from + each).boxed().toList();
    Parallel.each(
        starts,
        from -> {
          IN_MEMORY.acquireUninterruptibly();
          try {
            work.accept(from, (int) Math.min(each, size - from));
          } finally {
            IN_MEMORY.release();
          }
        });
    return starts.size();
  }
}
