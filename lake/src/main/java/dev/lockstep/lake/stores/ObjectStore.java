package dev.lockstep.lake.stores;

import dev.lockstep.pipeline.StorageSettings;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One bucket or container. Each method sends one request, once, and fails with a {@link
 * StoreFailure}. A version is an ETag without its quotes. Thread-safe.
 */
public interface ObjectStore extends AutoCloseable {
  /** The name of the metadata in which an object keeps the mark of the write that made it. */
  String MARK = "lockstepwrite";

  /**
   * Opens the stores of one service. Found by {@link ServiceLoader}; its class loads no library.
   */
  interface Service {
    /** As {@link BucketUrl#scheme}. */
    String scheme();

    /** Sends nothing yet. */
    ObjectStore open(BucketUrl bucket, StorageSettings settings);
  }

  /** An object. */
  record Entry(String key, long bytes, Instant modified, String version) {}

  /** An object, with the mark of its write if that was Lockstep's. */
  record Head(Entry entry, @Nullable String mark) {}

  /** Some of an object's bytes. */
  record Range(Entry entry, ByteBuffer bytes) {}

  /**
   * A part of a listing.
   *
   * @param folders keys that end in a slash: common prefixes, and the markers of folders
   * @param next where the next page starts; null on the last
   */
  record Page(List<Entry> objects, List<String> folders, @Nullable String next) {}

  /** How far below a prefix a listing goes. */
  enum Depth {
    CHILDREN,
    ALL
  }

  /**
   * What must hold for a write to happen.
   *
   * @param version the object's present one; null if there must be no such object
   * @param mark tells this write from every other
   */
  record Condition(@Nullable String version, String mark) {}

  /** An object that is sent in parts, and appears only once it is completed. */
  interface Upload {
    /** Parts count from 0, and may come in any order, or again. */
    void put(int part, byte[] bytes);

    /** Returns the object's version. */
    String complete(int parts);

    void abort();
  }

  /** Fails as missing for the marker of a folder too. */
  Head head(String key);

  Page list(String prefix, Depth depth, int most, @Nullable String start);

  /** Up to so many bytes, of one version if that is given; none of an empty object. */
  Range get(String key, long from, int length, @Nullable String version);

  /** Returns the object's version. */
  String put(String key, byte[] bytes, Condition condition);

  Upload upload(String key, Condition condition);

  /** Aborts the unfinished uploads of some keys, if the service does not do so by itself. */
  void abortUploads(String prefix, Predicate<String> keys);

  /**
   * Copies within the service, and returns when the copy is whole. It may take several requests.
   */
  void copy(String from, String to);

  /** Deletes an object, or only one version of it if that is given. */
  void delete(String key, @Nullable String version);

  /** Removes an empty folder, where the service has real ones. */
  void deleteFolder(String key);

  @Override
  void close();
}
