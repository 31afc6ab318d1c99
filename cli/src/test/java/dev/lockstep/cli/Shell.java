package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Starts the checkout's {@code lockstep} launcher in a folder, as a user's shell would. */
final class Shell {
  static final Path CHECKOUT = Path.of(System.getProperty("lockstep.root"));

  /** Only ends a hang. The first start may have to build. */
  private static final int PATIENCE_MINUTES = 10;

  /** A command that may still be running. Closing it is {@code kill -9}. */
  record Started(Process process, Path out, Path err) implements AutoCloseable {
    Ended await() throws IOException, InterruptedException {
      assertThat(process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES)).as("ended").isTrue();
      return new Ended(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  private final Path folder;
  private final Map<String, String> environment = new HashMap<>(System.getenv());

  Shell(Path folder) {
    this.folder = folder;
  }

  Shell export(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Keeps only what it takes to find Java. */
  Shell likeCron() {
    environment.clear();
    return export("PATH", "/usr/bin:/bin").export("JAVA_HOME", System.getProperty("java.home"));
  }

  Ended lockstep(String... arguments) throws IOException, InterruptedException {
    try (Started started = start(arguments)) {
      return started.await();
    }
  }

  /** Runs any program. */
  Ended run(String... command) throws IOException, InterruptedException {
    try (Started started = spawn(Stream.of(command))) {
      return started.await();
    }
  }

  /** Runs lines of shell, up to the first that fails. */
  Ended script(String lines) throws IOException, InterruptedException {
    return run("/bin/sh", "-ec", lines);
  }

  Started start(String... arguments) throws IOException {
    return spawn(
        Stream.concat(Stream.of(CHECKOUT.resolve("lockstep").toString()), Stream.of(arguments)));
  }

  /** The words go through a script in UTF-8, since this JVM's own locale may garble them. */
  Started spawn(Stream<String> words) throws IOException {
    String command =
        words
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(joining(" ", "exec ", "\n"));
    Path files = Files.createTempDirectory(folder, "command");
    Path script = Files.writeString(files.resolve("script"), command);
    Path out = files.resolve("out");
    Path err = files.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder("/bin/sh", script.toString())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return new Started(builder.start(), out, err);
  }
}
