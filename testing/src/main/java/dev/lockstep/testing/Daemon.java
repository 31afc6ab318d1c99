package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.connector.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A server's process, which ends with the JVM even if that is killed: a shell waits for the end of
 * a pipe from the JVM, and then stops the server and removes its folder.
 */
final class Daemon {
  interface Probe {
    /** Returns once the server has answered as it should. */
    void run() throws IOException;
  }

  private static final Duration START = Duration.ofMinutes(2);
  private static final String WATCH =
      """
      trap 'kill -9 $(jobs -pr) 2>/dev/null; wait; rm -rf "$0" $LEFTOVERS' EXIT
      "$@" &
      cat <&0 >/dev/null &
      wait -n
      """;

  private final Process shell;

  private Daemon(Process shell) {
    this.shell = shell;
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
  }

  /**
   * Returns when the probe succeeds. The server works in the folder, which is also its home, and
   * inherits no variable but PATH. Files that it makes elsewhere are named, with spaces between
   * them, by the variable LEFTOVERS.
   *
   * @throws IOException with the server's output, if it ends or does not answer
   */
  static void start(Path folder, List<String> command, Map<String, String> variables, Probe probe)
      throws IOException {
    Path log = Files.createFile(folder.resolve("log"));
    ProcessBuilder builder = new ProcessBuilder("bash", "-c", WATCH, folder.toString());
    builder.command().addAll(command);
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("HOME", folder.toString());
    builder.environment().putAll(variables);
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    // Opened first, since the log goes with the folder.
    try (InputStream output = Files.newInputStream(log)) {
      Daemon daemon = new Daemon(builder.start());
      try {
        daemon.await(probe);
      } catch (IOException e) {
        daemon.stop();
        throw new IOException(new String(output.readAllBytes(), UTF_8), e);
      }
    }
  }

  private void await(Probe probe) throws IOException {
    Instant deadline = Instant.now().plus(START);
    while (true) {
      try {
        probe.run();
        return;
      } catch (IOException notYet) {
        if (!shell.isAlive() || Instant.now().isAfter(deadline)) {
          throw notYet;
        }
        Waits.pause(Duration.ofMillis(100));
      }
    }
  }

  private void stop() {
    shell.destroy();
    shell.onExit().join();
  }
}
