package dev.lockstep.connector;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * A folder for temporary files, which only its user can read. The lock of a file beside it dies
 * with the process, and whoever next makes such a folder there deletes both. Thread-safe.
 */
public final class ScratchFolder implements AutoCloseable {
  private static final String PREFIX = "lockstep-scratch-";
  private static final String LOCK = ".lock";

  /**
   * A process loses its lock when it closes any channel to the file, so it leaves its own alone.
   */
  private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

  private static final Set<String> ABANDONED = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private ScratchFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Where temporary files go unless a setting says otherwise. */
  public static Path usualParent() {
    return Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
  }

  /** The name is no secret, and a secure generator is slow to start. */
  public static ScratchFolder in(Path parent) throws IOException {
    if (!Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    while (true) {
      String name = PREFIX + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
      Path path = parent.resolve(name);
      OPEN.add(name);
      ScratchFolder folder =
          new ScratchFolder(
              path,
              FileChannel.open(
                  lockOf(path), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
      try {
        if (folder.claim()) {
          return folder;
        }
      } catch (IOException e) {
        folder.close();
        throw e;
      }
      folder.close();
    }
  }

  private static Path lockOf(Path folder) {
    return folder.resolveSibling(folder.getFileName() + LOCK);
  }

  /** False if another run took the lock's file for abandoned before it was locked. */
  private boolean claim() throws IOException {
    try {
      if (lock.tryLock() == null || !Files.exists(lockOf(path))) {
        return false;
      }
    } catch (IOException noLocksHere) {
      // Then no other run can lock it either, and so none deletes it.
    }
    // First, as a killed run's files may be what fills the disk.
    sweep();
    if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectory(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectory(path);
    }
    return true;
  }

  public Path path() {
    return path;
  }

  public String name() {
    return String.valueOf(path.getFileName());
  }

  /** Whether a folder of this name was here, and its process has died. */
  public boolean hasEnded(String name) {
    sweep();
    return ABANDONED.contains(name);
  }

  private void sweep() {
    synchronized (OPEN) {
      for (String file :
          requireNonNullElse(path.resolveSibling("").toFile().list(), new String[0])) {
        if (file.startsWith(PREFIX) && file.endsWith(LOCK)) {
          deleteIfAbandoned(file.substring(0, file.length() - LOCK.length()));
        }
      }
    }
  }

  private void deleteIfAbandoned(String name) {
    Path other = path.resolveSibling(name);
    if (OPEN.contains(name) || !isOwn(lockOf(other))) {
      return;
    }
    try (FileChannel channel =
        FileChannel.open(lockOf(other), StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      if (channel.tryLock() != null) {
        ABANDONED.add(name);
        delete(other);
      }
    } catch (IOException | UncheckedIOException | OverlappingFileLockException ignored) {
      // Another run is deleting it, or a later one will.
    }
  }

  private boolean isOwn(Path file) {
    try {
      return Files.getOwner(file, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(lockOf(path)));
    } catch (IOException absent) {
      return false;
    }
  }

  /** The lock goes last, so that a folder which is half deleted is found again. */
  private void delete(Path folder) throws IOException {
    if (isOwn(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    }
    Files.deleteIfExists(lockOf(folder));
  }

  @Override
  public void close() {
    try (lock) {
      delete(path);
    } catch (IOException | UncheckedIOException ignored) {
      // The next run deletes it.
    }
    OPEN.remove(name());
  }
}
