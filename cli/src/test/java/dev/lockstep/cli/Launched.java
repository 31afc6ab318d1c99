package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a shell in a folder of its own, with the launcher already built. */
abstract class Launched {
  Path folder;
  Shell shell;

  @BeforeAll
  static void build(@TempDir Path temporary) throws Exception {
    assertThat(new Shell(temporary).lockstep("--version").exited(0).out()).startsWith("lockstep ");
  }

  @BeforeEach
  final void openShell(@TempDir Path temporary) throws IOException {
    folder = Files.createDirectory(temporary.resolve("my work"));
    shell = new Shell(folder);
  }

  /** Writes the {@code lockstep.yaml} that commands find by default. */
  final void pipelineFile(String source, String destination, String tables) throws IOException {
    Files.writeString(
        folder.resolve("lockstep.yaml"),
        "source: %s\ndestination: %s\ntables: %s\n".formatted(source, destination, tables));
  }
}
