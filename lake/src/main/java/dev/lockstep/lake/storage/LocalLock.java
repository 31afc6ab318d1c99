package dev.lockstep.lake.storage;

import dev.lockstep.connector.Waits;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An operating system lock on a file beside the table. It is released when the process ends. */
final class LocalLock implements TableLock {
  /**
   * The files that this JVM has locked. A file lock belongs to the whole process, and closing any
   * channel to the file releases it, so a locked file must not be opened again.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private @Nullable FileChannel channel;

  LocalLock(Path file) {
    this.file = file;
  }

  @Override
  public boolean take() {
    Waits.forTable(this::tryTake);
    return false;
  }

  private boolean tryTake() {
    if (channel != null) {
      return true;
    } else if (!HELD.add(file)) {
      return false;
    }
    boolean taken = false;
    try {
      FileChannel opened =
          Storage.get(
              file,
              () ->
                  FileChannel.open(
                      Storage.withFolder(file),
                      StandardOpenOption.CREATE,
                      StandardOpenOption.WRITE));
      channel = opened;
      taken = Storage.get(file, () -> opened.tryLock() != null);
      return taken;
    } finally {
      if (!taken) {
        release();
      }
    }
  }

  @Override
  public void close() {
    if (channel != null) {
      release();
    }
  }

  private void release() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException ignored) {
      // Nothing was written to the file, and the lock is released with the descriptor.
    } finally {
      channel = null;
      HELD.remove(file);
    }
  }
}
