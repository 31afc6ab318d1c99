package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.text.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A Python interpreter with readers and writers that are not Lockstep's, in the time zone UTC. It
 * lives from first use until the JVM exits, so only a module's first import takes time. If it
 * cannot be installed, the calling test is skipped, or fails under CI=true. Thread-safe.
 */
public final class Python {
  private static final Map<String, Python> RUNNING = new HashMap<>();

  private final Process process;
  private final Writer requests;
  private final BufferedReader answers;
  private final Path log;

  private Python(Path interpreter) throws IOException {
    log = Files.createTempFile("lockstep-python", ".log");
    log.toFile().deleteOnExit();
    ProcessBuilder builder =
        new ProcessBuilder(interpreter.toString(), "-I", "-Xutf8", "-c", source("interpreter.py"))
            .redirectError(log.toFile());
    builder.environment().put("TZ", "UTC");
    builder.environment().put("RUST_BACKTRACE", "0");
    builder.environment().keySet().removeIf(name -> name.matches("(AWS|AZURE|PYICEBERG)_.*"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    // No test speaks TLS, and delta-rs would read all certificates each time that it opens a table.
    builder.environment().put("SSL_CERT_FILE", "/dev/null");
    builder.environment().put("SSL_CERT_DIR", "");
    process = builder.start();
    requests = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
  }

  /** Has {@code pyiceberg}, {@code pyarrow}, {@code sqlalchemy} and {@code psycopg2}. */
  public static Python iceberg() {
    return shared("iceberg");
  }

  /** Has {@code deltalake}, {@code duckdb} and {@code pyarrow}. */
  public static Python delta() {
    return shared("delta");
  }

  public List<String> run(String script) {
    return run(script, Map.of());
  }

  /**
   * Runs a script whose only globals are the variables, and returns the lines that it printed.
   *
   * @param variables strings, paths, numbers, booleans, and lists or maps of all but paths
   * @throws IllegalStateException with the traceback, if the script raises
   */
  public synchronized List<String> run(String script, Map<String, ?> variables) {
    Json globals = new Json();
    variables.forEach(
        (name, value) -> globals.put(name, value instanceof Path ? value.toString() : value));
    Json answer = Json.parse(ask(new Json().put("script", script).put("variables", globals)));
    String failure = answer.textOrNull("failure");
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
    return answer.text("printed").lines().toList();
  }

  /** The text of a script among this package's resources. */
  static String source(String name) {
    try (InputStream script = Objects.requireNonNull(Python.class.getResourceAsStream(name))) {
      return new String(script.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String ask(Json request) {
    try {
      requests.write(request + "\n");
      requests.flush();
      String answer = answers.readLine();
      if (answer == null) {
        int status = process.onExit().join().exitValue();
        throw new IllegalStateException(
            "Python ended with " + status + ": " + Files.readString(log));
      }
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized Python shared(String environment) {
    Python python = RUNNING.get(environment);
    if (python == null || !python.process.isAlive()) {
      try {
        python = new Python(Installer.locate("python", environment));
      } catch (IOException e) {
        throw new UncheckedIOException("Python did not start", e);
      }
      RUNNING.put(environment, python);
    }
    return python;
  }
}
