package dev.lockstep.lake.stores;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Makes paths of locations, local or in a store, for one source or destination. Closing it deletes
 * the copies of its objects. Thread-safe.
 */
public final class Locations implements AutoCloseable {
  private final Connectors run;
  private final DuckDbEngine engine;
  private final Map<BucketUrl, ObjectFileSystem> buckets = new ConcurrentHashMap<>();

  /** For files that this engine will read. */
  public Locations(Connectors run, DuckDbEngine engine) {
    this.run = run;
    this.engine = engine;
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
    return url(endpoint).map(this::resolve).orElseGet(() -> local.apply(endpoint));
  }

  /** The file that a table's metadata names by a path or a URL, taken as written. */
  public Path resolve(String location) {
    String path = location.replaceFirst("^file:(//(localhost)?(?=/)|//)?", "");
    if (!path.matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]+:/.*")) {
      return Path.of(path).toAbsolutePath();
    }
    try {
      BucketUrl.Located located = BucketUrl.parse(location);
      return ObjectPath.of(buckets.computeIfAbsent(located.bucket(), this::open), located.key());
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

  @Override
  public void close() {
    buckets.values().forEach(ObjectFileSystem::close);
  }
}
