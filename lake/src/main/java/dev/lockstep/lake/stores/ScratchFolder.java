package dev.lockstep.lake.stores;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A run's own local folder, which only its user can read. A file lock in it dies with the process,
 * so the next run knows which folders to delete.
 */
final class ScratchFolder {
  private static final String PREFIX = "lockstep-objects-";
  private static final String LOCK = "lock";

  /**
   * A process loses its lock when it closes any channel to the file, so it leaves its own alone.
   */
  private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;
  private final Set<String> abandoned = ConcurrentHashMap.newKeySet();

  ScratchFolder(Path parent) throws IOException {
    path = Files.createTempDirectory(Files.createDirectories(parent), PREFIX);
    OPEN.add(name());
    // Under its name only once it is locked.
    Path draft = path.resolve("locking");
    lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    lock.lock();
    Files.move(draft, path.resolve(LOCK));
    sweep();
  }

  Path path() {
    return path;
  }

  String name() {
    return Storage.name(path);
  }

  /** Whether a folder of this name was here, and its process has died. */
  boolean hasEnded(String name) {
    sweep();
    return abandoned.contains(name);
  }

  private void sweep() {
    synchronized (OPEN) {
      try (DirectoryStream<Path> others =
          Files.newDirectoryStream(Storage.parent(path), PREFIX + "*")) {
        others.forEach(this::deleteIfAbandoned);
      } catch (IOException ignored) {
        // A later run tries again.
      }
    }
  }

  private void deleteIfAbandoned(Path other) {
    if (OPEN.contains(Storage.name(other))
        || !Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    try (FileChannel channel = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
      if (Files.getOwner(other).equals(Files.getOwner(path)) && channel.tryLock() != null) {
        abandoned.add(Storage.name(other));
        delete(other);
      }
    } catch (IOException | OverlappingFileLockException | LockstepException ignored) {
      // It is another user's, or another run is making or deleting it.
    }
  }

  /** The lock goes last, so that a folder which is half deleted is found again. */
  private static void delete(Path folder) {
    Storage.list(folder).stream()
        .filter(entry -> !entry.endsWith(LOCK))
        .forEach(Storage::deleteTree);
    Storage.deleteTree(folder);
  }

  void close() {
    try (lock) {
      delete(path);
    } catch (IOException | LockstepException ignored) {
      // The next run deletes it.
    }
    OPEN.remove(name());
  }
}
