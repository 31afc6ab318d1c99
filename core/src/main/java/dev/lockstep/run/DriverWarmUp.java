package dev.lockstep.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.connector.Connector;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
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
    boolean namesEndpoint = false;
    for (Connector connector :
        ServiceLoader.load(Connector.class, Connector.class.getClassLoader())) {
      if (connector.schemes().stream().anyMatch(scheme -> text.indexOf(scheme + ":") >= 0)) {
        connector.loadDriver();
        namesEndpoint = true;
      }
    }
    if (namesEndpoint) {
      warmUpCore();
    }
  }

  /**
   * Does once what every run does, and what the JVM is slow to do the first time: hashing, parsing
   * JSON and times, and comparing records. That takes a tenth off a run that has nothing to do.
   */
  private static void warmUpCore() {
    Column column = new Column(Digest.of(""), new ColumnType(Kind.BIGINT, 0, 0, "", "bigint"));
    Json json = Json.parse("{\"columns\": [\"id\"], \"rows\": 1}");
    CursorValue time = CursorValue.parse("2000-01-01T00:00:00Z").orElseThrow();
    Set<Object> unused =
        new HashSet<>(
            List.of(
                column,
                column.withType(new ColumnType(Kind.BIGINT, 0, 0, "", "bigint")),
                json.toString(),
                time.toString()));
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
