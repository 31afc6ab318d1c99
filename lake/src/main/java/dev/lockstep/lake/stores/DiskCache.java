package dev.lockstep.lake.stores;

import dev.lockstep.connector.ScratchFolder;
import dev.lockstep.lake.storage.Parallel;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.pipeline.ByteSize;
import dev.lockstep.pipeline.StorageOption;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.sql.duckdb.FetchedFiles;
import dev.lockstep.text.Errors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A disk cache of the objects that a run's SQL statements read. To stay within its size limit, it
 * evicts the least recently used copies that no statement is using, and downloads them again when a
 * statement refers to them. Thread-safe.
 */
final class DiskCache implements FetchedFiles {
  /** A local copy of an object, which can be evicted and downloaded again. */
  static final class Copy {
    private final String number;
    private final Path folder;
    private final Path file;
    private final String origin;
    private final LongSupplier size;
    private final Consumer<Path> filler;
    private int holds;
    private long reserved = -1;
    private volatile boolean present;

    private Copy(
        String number, Path folder, ObjectPath object, LongSupplier size, Consumer<Path> filler) {
      this.number = number;
      this.folder = folder;
      this.file = folder.resolve(PathEncoding.isPlainPath(object.key()) ? object.key() : "object");
      this.origin = object.toString();
      this.size = size;
      this.filler = filler;
    }

    Path file() {
      return file;
    }

    boolean isPresent() {
      return present;
    }

    private synchronized void fill(Consumer<Path> writer) {
      if (!present) {
        Storage.deleteTree(folder);
        Storage.run(file, () -> Files.createDirectories(Storage.parent(file)));
        writer.accept(file);
        present = true;
      }
    }
  }

  private final ScratchFolder folder;
  private final long limit;
  private final Pattern named;
  private final Map<String, Copy> copies = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  /** The copies that take up disk space, least recently used first. */
  private final Set<Copy> stored = new LinkedHashSet<>();

  private long used;

  DiskCache(StorageSettings settings) {
    Path parent =
        settings
            .get(StorageOption.SCRATCH_FOLDER)
            .map(text -> Path.of(text).toAbsolutePath())
            .orElseGet(ScratchFolder::defaultParent);
    this.folder = Storage.get(parent, () -> ScratchFolder.in(parent));
    this.limit =
        settings
            .get(StorageOption.SCRATCH_LIMIT)
            .map(text -> ByteSize.parse(text, ""))
            .orElseGet(() -> parent.toFile().getUsableSpace() / 2);
    this.named = Pattern.compile(folder.name() + "[/\\\\](\\d+)[/\\\\]");
  }

  long limit() {
    return limit;
  }

  /** Returns a name that is unique to this run. */
  String name() {
    return folder.name();
  }

  /** True if the run with this name is known to have died. */
  boolean hasEnded(String name) {
    return folder.wasAbandoned(name);
  }

  /**
   * Reserves a local path for a copy, without downloading it. All such paths have the same length
   * up to the object's key.
   */
  Copy copy(ObjectPath object, LongSupplier size, Consumer<Path> filler) {
    String number = String.format(Locale.ROOT, "%010d", numbers.incrementAndGet());
    Copy copy = new Copy(number, folder.path().resolve(number), object, size, filler);
    copies.put(number, copy);
    return copy;
  }

  /**
   * Creates a copy with the given writer instead of downloading it. The cache may exceed its limit
   * until the copy's size is known.
   */
  void write(Copy copy, Consumer<Path> writer) {
    Hold pinned = pin(List.of(copy));
    try (pinned) {
      copy.fill(writer);
      account(Map.of(copy, Storage.get(copy.file, () -> Files.size(copy.file))));
    }
  }

  /**
   * Downloads and pins the copies that a statement refers to, except for a file that the statement
   * itself is about to write.
   */
  @Override
  public Hold holdFor(String statement) {
    return hold(named(statement).filter(copy -> !Thread.holdsLock(copy)).toList());
  }

  private Stream<Copy> named(String text) {
    return named
        .matcher(text)
        .results()
        .map(found -> copies.get(found.group(1)))
        .filter(Objects::nonNull)
        .distinct();
  }

  /**
   * Pins the copies and downloads the missing ones. Fails before downloading any if they cannot all
   * fit.
   */
  Hold hold(List<Copy> wanted) {
    Hold hold = pin(wanted);
    try {
      List<Copy> absent = wanted.stream().filter(copy -> !copy.present).toList();
      Map<Copy, Long> sizes = new HashMap<>();
      Parallel.map(absent, copy -> Map.entry(copy, copy.size.getAsLong()))
          .forEach(size -> sizes.put(size.getKey(), size.getValue()));
      long needed = account(sizes);
      if (needed > limit && !absent.isEmpty()) {
        throw Errors.failed(
            "This step needs %s of objects on local disk at once, such as %s, and the limit is %s. Raise storage.scratch_limit, or run fewer --threads. An inbox loads in batches if version is set; a larger table needs Spark.",
            ByteSize.text(needed), absent.get(0).origin, ByteSize.text(limit));
      }
      Parallel.each(absent, copy -> copy.fill(copy.filler));
      return hold;
    } catch (RuntimeException e) {
      hold.close();
      throw e;
    }
  }

  private synchronized Hold pin(List<Copy> wanted) {
    for (Copy copy : wanted) {
      copy.holds++;
      if (stored.remove(copy)) {
        stored.add(copy);
      }
    }
    return () -> unpin(wanted);
  }

  private synchronized void unpin(List<Copy> wanted) {
    for (Copy copy : wanted) {
      if (--copy.holds == 0 && !copy.present) {
        evict(copy);
      }
    }
  }

  /**
   * Adds the sizes of pinned copies, evicts others to make room, and returns the space now in use.
   */
  private synchronized long account(Map<Copy, Long> sizes) {
    sizes.forEach(
        (copy, size) -> {
          if (stored.add(copy)) {
            copy.reserved = size;
            used += size;
          }
        });
    for (Copy copy : used > limit ? List.copyOf(stored) : List.<Copy>of()) {
      if (used > limit && copy.holds == 0) {
        evict(copy);
      }
    }
    return used;
  }

  private void evict(Copy copy) {
    copy.present = false;
    if (stored.remove(copy)) {
      used -= copy.reserved;
    }
    Storage.deleteTree(copy.folder);
  }

  /** Deletes a copy that no statement will refer to again. */
  synchronized void forget(Copy copy) {
    copies.remove(copy.number);
    evict(copy);
  }

  @Override
  public String withOrigins(String message) {
    String text = message;
    for (Copy copy : named(message).toList()) {
      text = text.replace(copy.file.toString(), copy.origin);
    }
    return text;
  }

  void close() {
    folder.close();
  }
}
