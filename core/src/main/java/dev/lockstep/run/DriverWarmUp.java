package dev.lockstep.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.connector.Connector;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/**
 * Loads the drivers that a command line seems to need on a background thread, while the arguments
 * are still being parsed. It opens no connection, so a wrong guess costs only time.
 */
public final class DriverWarmUp implements AutoCloseable {
  /** How much of a pipeline file is searched. Its source and destination are usually at the top. */
  private static final int START_BYTES = 8 << 10;

  private final CompletableFuture<Void> loading;

  /** Looks for URL schemes in the arguments, and in the pipeline files that they name. */
  public DriverWarmUp(List<String> words) {
    loading =
        CompletableFuture.runAsync(
            () -> load(words), task -> new Thread(task, "lockstep-warm-up").start());
  }

  private static void load(List<String> words) {
    StringBuilder text = new StringBuilder();
    for (String word : words) {
      text.append(word)
          .append(' ')
          .append(word.endsWith(".yaml") || word.endsWith(".yml") ? start(Path.of(word)) : "");
    }
    for (Connector connector :
        ServiceLoader.load(Connector.class, Connector.class.getClassLoader())) {
      if (connector.schemes().stream().anyMatch(scheme -> text.indexOf(scheme + ":") >= 0)) {
        connector.loadDriver();
      }
    }
  }

  /** Returns the start of a regular file. A pipe is skipped, because it can be read only once. */
  private static String start(Path file) {
    try (InputStream in =
        Files.isRegularFile(file) ? Files.newInputStream(file) : InputStream.nullInputStream()) {
      return new String(in.readNBytes(START_BYTES), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /**
   * Waits, since a process must not exit while it loads a native library. The run itself reports
   * any failure.
   */
  @Override
  public void close() {
    loading.exceptionally(failure -> null).join();
  }
}
