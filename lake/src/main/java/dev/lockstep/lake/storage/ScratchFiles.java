package dev.lockstep.lake.storage;

import dev.lockstep.connector.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Temporary files, which only their owner can read. Not thread-safe. */
public final class ScratchFiles implements AutoCloseable {
  private @Nullable ScratchFolder folder;
  private int files;

  /** Does some work in a new folder, which is then deleted. */
  public static <T> T inFolder(Function<Path, T> work) {
    try (ScratchFolder scratch = ScratchFolder.in(ScratchFolder.defaultParent())) {
      return work.apply(scratch.path());
    } catch (IOException e) {
      throw Storage.failure(ScratchFolder.defaultParent(), e);
    }
  }

  public Path create() throws IOException {
    if (folder == null) {
      folder = ScratchFolder.in(ScratchFolder.defaultParent());
    }
    return Files.createFile(folder.path().resolve("rows-" + files++ + ".csv"));
  }

  @Override
  public void close() {
    if (folder != null) {
      folder.close();
      folder = null;
    }
  }
}
