package dev.lockstep.lake.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Temporary files, which only their owner can read. Not thread-safe. */
public final class ScratchFiles implements AutoCloseable {
  private static final String PREFIX = "lockstep-rows-";

  /** Another container's process may own a file, and cannot be seen from here. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  private final List<Path> files = new ArrayList<>();

  public Path create() throws IOException {
    Path file = Files.createTempFile(PREFIX + ProcessHandle.current().pid() + "-", ".csv");
    files.add(file);
    if (files.size() == 1) {
      sweep(requireNonNull(file.getParent()));
    }
    return file;
  }

  /** Deletes what killed runs have left. */
  private static void sweep(Path folder) {
    try (DirectoryStream<Path> left = Files.newDirectoryStream(folder, PREFIX + "[0-9]*-*.csv")) {
      for (Path file : left) {
        long pid = Long.parseLong(file.getFileName().toString().split("-", -1)[2]);
        if (ProcessHandle.of(pid).isEmpty()
            && Files.getLastModifiedTime(file)
                .toInstant()
                .isBefore(Instant.now().minus(ABANDONED))) {
          delete(file);
        }
      }
    } catch (IOException | NumberFormatException ignored) {
      // A later run tries again.
    }
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException ignored) {
      // It is another user's, or a later run sweeps it.
    }
  }

  @Override
  public void close() {
    files.forEach(ScratchFiles::delete);
    files.clear();
  }
}
