package dev.lockstep.lake.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.stores.ObjectStore.Entry;
import java.net.URI;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The path of an object, or of a prefix treated as a folder. {@code toString} returns its URL. A
 * path that came from a listing keeps the listing's metadata, which saves requests and pins one
 * version of the object. Immutable.
 */
final class ObjectPath implements Path {
  /** The metadata that a listing returned for a path. */
  sealed interface Listing {
    /** An object. */
    record Stored(Entry entry) implements Listing {}

    /** A prefix, with its children if they were listed too. */
    record Folder(@Nullable List<Path> children) implements Listing {}
  }

  private final ObjectFileSystem files;
  private final boolean absolute;
  private final String key;
  private final @Nullable Listing listing;

  private ObjectPath(
      ObjectFileSystem files, boolean absolute, String key, @Nullable Listing listing) {
    this.files = files;
    this.absolute = absolute;
    this.key = key;
    this.listing = listing;
  }

  static ObjectPath of(ObjectFileSystem files, String key) {
    return new ObjectPath(files, true, key, null);
  }

  static ObjectPath relative(ObjectFileSystem files, String key) {
    return new ObjectPath(files, false, key, null);
  }

  ObjectPath withListing(Listing what) {
    return new ObjectPath(files, absolute, key, what);
  }

  Optional<Listing> listing() {
    return Optional.ofNullable(listing);
  }

  Optional<Entry> listed() {
    return listing instanceof Listing.Stored stored
        ? Optional.of(stored.entry())
        : Optional.empty();
  }

  BucketClient bucket() {
    return files.bucket();
  }

  String key() {
    return key;
  }

  /** Returns the prefix that all keys below this path share. */
  String prefix() {
    return key.isEmpty() ? "" : key + "/";
  }

  private List<String> names() {
    return key.isEmpty() ? List.of() : List.of(key.split("/", -1));
  }

  private boolean hasRootOf(ObjectPath other) {
    return absolute == other.absolute && (!absolute || bucket().url().equals(other.bucket().url()));
  }

  @Override
  public ObjectFileSystem getFileSystem() {
    return files;
  }

  @Override
  public boolean isAbsolute() {
    return absolute;
  }

  @Override
  public @Nullable Path getRoot() {
    return absolute ? of(files, "") : null;
  }

  @Override
  public @Nullable Path getFileName() {
    return key.isEmpty() ? null : relative(files, key.substring(key.lastIndexOf('/') + 1));
  }

  @Override
  public @Nullable Path getParent() {
    int slash = key.lastIndexOf('/');
    if (slash < 0) {
      return key.isEmpty() ? null : getRoot();
    }
    return new ObjectPath(files, absolute, key.substring(0, slash), null);
  }

  @Override
  public int getNameCount() {
    return names().size();
  }

  @Override
  public Path getName(int index) {
    return subpath(index, index + 1);
  }

  @Override
  public Path subpath(int from, int to) {
    return relative(files, String.join("/", names().subList(from, to)));
  }

  @Override
  public boolean startsWith(Path other) {
    return other instanceof ObjectPath start
        && hasRootOf(start)
        && prefix().startsWith(start.prefix());
  }

  @Override
  public boolean endsWith(Path other) {
    return equals(other)
        || (other instanceof ObjectPath end
            && !end.absolute
            && ("/" + key).endsWith("/" + end.key));
  }

  @Override
  public Path normalize() {
    Deque<String> kept = new ArrayDeque<>();
    for (String name : names()) {
      if (name.equals("..")) {
        kept.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        kept.add(name);
      }
    }
    return new ObjectPath(files, absolute, String.join("/", kept), null);
  }

  @Override
  public Path resolve(Path other) {
    if (other.isAbsolute()) {
      return other;
    }
    String below = other.toString();
    return below.isEmpty() ? this : new ObjectPath(files, absolute, prefix() + below, null);
  }

  /** Supports only a path that is this path or lies below it. */
  @Override
  public Path relativize(Path other) {
    if (!other.startsWith(this)) {
      throw new IllegalArgumentException(other + " is not in " + this);
    }
    return relative(
        files, equals(other) ? "" : ((ObjectPath) other).key.substring(prefix().length()));
  }

  @Override
  public URI toUri() {
    return URI.create(bucket().url() + "/" + PathEncoding.uri(key));
  }

  @Override
  public Path toAbsolutePath() {
    return absolute ? this : of(files, key);
  }

  @Override
  public Path toRealPath(LinkOption... options) {
    return toAbsolutePath();
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw ObjectFileSystemProvider.unused();
  }

  /** Compares by UTF-8 bytes, the order in which stores and local folders are listed. */
  @Override
  public int compareTo(Path other) {
    return Arrays.compareUnsigned(toString().getBytes(UTF_8), other.toString().getBytes(UTF_8));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ObjectPath same && hasRootOf(same) && key.equals(same.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return !absolute ? key : bucket().url() + (key.isEmpty() ? "" : "/" + key);
  }
}
