package dev.lockstep.lake.stores;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.ObjectPath.Listing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets {@link Files} read, list, create and delete objects. Store failures are thrown as unchecked
 * exceptions, because methods such as {@link Files#exists} treat an IOException as a missing file.
 *
 * <p>With a file system, the table formats use one {@link Path} for a disk and for a store. A
 * smaller interface would need its own paths and a second implementation for the disk. The vendors'
 * providers do not fit: aws-java-nio-spi-for-s3 brings a native runtime, and azure-storage-blob-nio
 * is a beta.
 */
final class ObjectFileSystemProvider extends FileSystemProvider {
  static final ObjectFileSystemProvider INSTANCE = new ObjectFileSystemProvider();

  private record Attributes(
      @Override boolean isDirectory, @Override long size, @Override FileTime lastModifiedTime)
      implements BasicFileAttributes {
    @Override
    public FileTime lastAccessTime() {
      return lastModifiedTime;
    }

    @Override
    public FileTime creationTime() {
      return lastModifiedTime;
    }

    @Override
    public boolean isRegularFile() {
      return !isDirectory;
    }

    @Override
    public boolean isSymbolicLink() {
      return false;
    }

    @Override
    public boolean isOther() {
      return false;
    }

    @Override
    public @Nullable Object fileKey() {
      return null;
    }
  }

  private ObjectFileSystemProvider() {}

  static UnsupportedOperationException unused() {
    return new UnsupportedOperationException("An object store has no such operation");
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    if (!Set.of(StandardOpenOption.READ).containsAll(options)) {
      throw unused();
    }
    return new ObjectChannel((ObjectPath) path);
  }

  /** Buffers a new object in memory, and uploads it when the stream is closed. */
  @Override
  public OutputStream newOutputStream(Path path, OpenOption... options) {
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          if (VersionedObject.absent(path).replace(toByteArray()).isEmpty()) {
            throw new FileAlreadyExistsException(path.toString());
          }
        }
      }
    };
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path folder, DirectoryStream.Filter<? super Path> filter) {
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return PrefixListing.children((ObjectPath) folder)
            .filter(path -> Storage.get(path, () -> filter.accept(path)))
            .iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void delete(Path path) throws IOException {
    ObjectPath object = (ObjectPath) path;
    if (found(path) instanceof Listing.Folder) {
      object.bucket().run("delete", object.key(), to -> to.deleteFolder(object.key()));
    } else {
      object.getFileSystem().delete(object, null);
    }
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    found(path);
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    return type.cast(
        found(path) instanceof Listing.Stored stored
            ? new Attributes(
                false, stored.entry().bytes(), FileTime.from(stored.entry().modified()))
            : new Attributes(true, 0, FileTime.fromMillis(0)));
  }

  private static Listing found(Path path) throws NoSuchFileException {
    return PrefixListing.find((ObjectPath) path)
        .orElseThrow(() -> new NoSuchFileException(path.toString()));
  }

  @Override
  public boolean isSameFile(Path one, Path other) {
    return one.equals(other);
  }

  @Override
  public boolean isHidden(Path path) {
    return false;
  }

  @Override
  public String getScheme() {
    return "lockstep-object";
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
    throw unused();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw unused();
  }

  @Override
  public Path getPath(URI uri) {
    throw unused();
  }

  @Override
  public void createDirectory(Path folder, FileAttribute<?>... attributes) {
    throw unused();
  }

  @Override
  public void copy(Path from, Path to, CopyOption... options) {
    throw unused();
  }

  @Override
  public void move(Path from, Path to, CopyOption... options) {
    throw unused();
  }

  @Override
  public FileStore getFileStore(Path path) {
    throw unused();
  }

  @Override
  public <V extends FileAttributeView> V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    throw unused();
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
    throw unused();
  }

  @Override
  public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
    throw unused();
  }
}
