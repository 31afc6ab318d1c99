package dev.lockstep.sql.duckdb;

import dev.lockstep.connector.ScratchFolder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The folder to which one DuckDB instance spills data that does not fit in memory. */
final class SpillFolder implements AutoCloseable {
  /** The names of the files in a spill folder, as a glob. */
  static final String FILES = "duckdb_temp_*";

  private @Nullable ScratchFolder folder;

  /**
   * Returns a folder in the temporary directory. If that is not writable, the run still works as
   * long as it does not need to spill.
   */
  synchronized Path inTemporarySpace() {
    try {
      folder = ScratchFolder.in(ScratchFolder.defaultParent());
      return folder.path().resolve("spills");
    } catch (IOException e) {
      return ScratchFolder.defaultParent().resolve("lockstep-spills-" + System.nanoTime());
    }
  }

  /**
   * Deletes the spill files that a killed process left beside a database file, which DuckDB never
   * does. The caller must hold the file's lock, so that no other process is using the folder.
   */
  static void deleteAbandoned(Path database) {
    Path folder = Path.of(database + ".tmp");
    if (!Files.isDirectory(folder)) {
      return;
    }
    Instant started = Instant.ofEpochMilli(ManagementFactory.getRuntimeMXBean().getStartTime());
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, FILES)) {
      boolean older = isOlder(folder, started);
      for (Path file : files) {
        if (isOlder(file, started)) {
          Files.delete(file);
        }
      }
      if (older) {
        Files.delete(folder);
      }
    } catch (IOException ignored) {
      // The folder holds other files too, or a later run will try again.
    }
  }

  private static boolean isOlder(Path file, Instant than) throws IOException {
    return Files.getLastModifiedTime(file).toInstant().isBefore(than);
  }

  @Override
  public synchronized void close() {
    if (folder != null) {
      folder.close();
    }
  }
}
