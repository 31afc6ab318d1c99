package dev.lockstep.lake.stores;

import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Set;

/**
 * The parts of {@link FileSystem} that are trivial or unsupported for an object store, which has no
 * watchers, owners or mounts.
 */
abstract class BaseObjectFileSystem extends FileSystem {
  @Override
  public FileSystemProvider provider() {
    return ObjectFileSystemProvider.INSTANCE;
  }

  @Override
  public void close() {}

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public String getSeparator() {
    return "/";
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    return Set.of("basic");
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    throw ObjectFileSystemProvider.unused();
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    throw ObjectFileSystemProvider.unused();
  }

  @Override
  public PathMatcher getPathMatcher(String pattern) {
    throw ObjectFileSystemProvider.unused();
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw ObjectFileSystemProvider.unused();
  }

  @Override
  public WatchService newWatchService() {
    throw ObjectFileSystemProvider.unused();
  }
}
