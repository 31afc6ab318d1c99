package dev.lockstep.lake.stores;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.StorageOption;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes paths of locations, local or in a store, for one source or destination. Closing it deletes
 * the copies of its objects. Thread-safe.
 */
public final class Locations implements AutoCloseable {
  /** How allowed_stores spells the local disk. */
  private static final String LOCAL = "file:";

  private final Connectors run;
  private final DuckDbEngine engine;
  private final Set<String> allowed = ConcurrentHashMap.newKeySet();
  private volatile boolean trustsJournals;
  private final Map<BucketUrl, ObjectFileSystem> buckets = new ConcurrentHashMap<>();

  /** For files that this engine will read. */
  public Locations(Connectors run, DuckDbEngine engine) {
    this.run = run;
    this.engine = engine;
    run.storage()
        .get(StorageOption.ALLOWED_STORES)
        .ifPresent(
            stores ->
                Stream.of(stores.split("[,\\s]+"))
                    .forEach(
                        store ->
                            allowed.add(
                                store.equals(LOCAL)
                                    ? LOCAL
                                    : BucketUrl.parse(store).bucket().toString())));
  }

  /** The URL in a store that an endpoint names: its own, or that after its format's name. */
  public static Optional<String> url(Endpoint endpoint) {
    String url =
        endpoint.isInStore() ? endpoint.scheme() + ":" + endpoint.location() : endpoint.location();
    if (!url.matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]+://.*")) {
      return Optional.empty();
    } else if (url.matches("(?s).*\\?\\w+=.*")) {
      throw Errors.usage(
          "The URL %s has parameters. Put a SAS or an endpoint in the storage block.",
          url.replaceFirst("(?s)\\?.*", ""));
    }
    BucketUrl.Located located = BucketUrl.parse(url);
    if (located.key().matches("(?s)(.*/)?\\.{1,2}(/.*)?|/.*|.*//.*")) {
      throw Errors.usage(
          "%s has a part that is empty or only dots. Write the prefix in full.", url);
    }
    return Optional.of(located.toString());
  }

  /** That URL, or else the endpoint's local path without links. */
  public static String place(Endpoint endpoint) {
    return url(endpoint).orElseGet(() -> endpoint.realPath().toString());
  }

  /** An endpoint's folder or file; a local one as {@code local} gives it. */
  public Path of(Endpoint endpoint, Function<Endpoint, Path> local) {
    Optional<String> url = url(endpoint);
    if (url.isEmpty()) {
      allowed.add(LOCAL);
    }
    return url.map(this::named).orElseGet(() -> local.apply(endpoint));
  }

  /** A location that the user or a REST catalog chose. Metadata may name its store from now on. */
  public Path named(String location) {
    allowed.add(store(location));
    return resolve(location);
  }

  /**
   * Lets journals name any store. A REST catalog may have chosen one for a table that a killed run
   * never created.
   */
  public void trustJournals() {
    trustsJournals = true;
  }

  /** A file that a killed run's journal names. */
  public Path leftover(String location) {
    return trustsJournals ? named(location) : resolve(location);
  }

  /**
   * The file that a table's metadata names by a path or a URL, taken as written. Refuses one in a
   * store that the user did not name, which would get requests signed with the user's keys.
   */
  public Path resolve(String location) {
    String store = store(location);
    if (!allowed.contains(store)) {
      throw Errors.refused(
          "The table's metadata names %s, which is %s that this endpoint does not name. If you trust the table, allow it in the pipeline file with storage: {allowed_stores: \"%s\"}.",
          location, store.equals(LOCAL) ? "on the local disk, a place" : "in a store", store);
    } else if (store.equals(LOCAL)) {
      return Path.of(withoutFileScheme(location)).toAbsolutePath();
    }
    BucketUrl.Located located = BucketUrl.parse(location);
    return refusedIfWrong(
        () -> ObjectPath.of(buckets.computeIfAbsent(located.bucket(), this::open), located.key()));
  }

  private static String withoutFileScheme(String location) {
    return location.replaceFirst("^file:(//(localhost)?(?=/)|//)?", "");
  }

  private static String store(String location) {
    return withoutFileScheme(location).matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]+:/.*")
        ? refusedIfWrong(() -> BucketUrl.parse(location).bucket().toString())
        : LOCAL;
  }

  /** What a table's metadata says is no wrong usage. */
  private static <T> T refusedIfWrong(Supplier<T> work) {
    try {
      return work.get();
    } catch (LockstepException e) {
      throw new LockstepException(
          e.kind() == LockstepException.Kind.USAGE ? LockstepException.Kind.REFUSED : e.kind(),
          Message.of(e).toString(),
          e);
    }
  }

  private ObjectFileSystem open(BucketUrl url) {
    Stores stores = Stores.of(run);
    engine.fetchWith(stores.scratch());
    return new ObjectFileSystem(stores.bucket(url), stores.scratch());
  }

  /** How many bytes of objects one batch should take, to leave room for the table's own. */
  public long batchBytes() {
    return Stores.of(run).scratch().limit() / 4;
  }

  /** Fetches objects side by side, or fails before any if they do not fit together. */
  public void fetch(List<Path> objects) {
    Stores.of(run).scratch().holdFor(FileLists.of(objects, engine.dialect())).close();
  }

  /** Copies an object to another key of its bucket without fetching it. */
  public static void copyInStore(Path from, Path to) {
    ObjectPath source = (ObjectPath) from;
    ObjectPath target = (ObjectPath) to;
    if (!target
        .bucket()
        .run("write", target.key(), store -> store.copy(source.key(), target.key()))) {
      throw Storage.missing(from);
    }
  }

  /** The same onto an object that a listing gave, unless it has been written again since. */
  public static void overwriteIfUnchanged(Path from, Path listed) {
    ObjectPath target = (ObjectPath) listed;
    String version = target.listed().orElseThrow().version();
    if (target
        .bucket()
        .entry(target.key())
        .filter(now -> !now.version().equals(version))
        .isEmpty()) {
      copyInStore(from, target);
    }
  }

  @Override
  public void close() {
    buckets.values().forEach(ObjectFileSystem::close);
  }
}
