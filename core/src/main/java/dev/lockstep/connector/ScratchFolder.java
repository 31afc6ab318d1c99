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
 * A folder for temporary files that only the current user can read. The process holds a lock on a
 * file next to the folder. If the process dies, the next one to create a scratch folder there finds
 * the file unlocked and deletes both. Thread-safe.
 */
public final class ScratchFolder implements AutoCloseable {
  private static final String PREFIX = "lockstep-scratch-";
  private static final String LOCK = ".lock";

  /**
   * The folders that this process has open. Cleanup must not open their lock files, because closing
   * any channel to a file releases the process's lock on it.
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
  public static Path defaultParent() {
    return Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
  }

  /**
   * Creates a folder with a random name. The name need not be secret, so this avoids a secure
   * random generator, which is slow to start.
   */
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

  /**
   * Locks the lock file and creates the folder. Returns false if another run took the file for
   * abandoned before it was locked.
   */
  private boolean claim() throws IOException {
    try {
      if (lock.tryLock() == null || !Files.exists(lockOf(path))) {
        return false;
      }
    } catch (IOException noLocksHere) {
      // This file system has no locks. No other run can lock the file either, so none will delete
      // the folder.
    }
    // Clean up first, because the files of a killed run may be what fills the disk.
    deleteAbandonedFolders();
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
  public boolean wasAbandoned(String name) {
    deleteAbandonedFolders();
    return ABANDONED.contains(name);
  }

  private void deleteAbandonedFolders() {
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
    if (OPEN.contains(name) || !isOwnedByThisUser(lockOf(other))) {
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

  private boolean isOwnedByThisUser(Path file) {
    try {
      return Files.getOwner(file, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(lockOf(path)));
    } catch (IOException absent) {
      return false;
    }
  }

  /** Deletes the lock file last, so that a later run finds a half-deleted folder again. */
  private void delete(Path folder) throws IOException {
    if (isOwnedByThisUser(folder)) {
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
