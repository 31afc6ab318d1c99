package dev.lockstep.lake.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** Gives each test an empty folder as its source, and the destination that its class names. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class InboxFolder {
  @Parameter String to;
  Path inbox;
  TestDatabase destination;

  @BeforeEach
  final void open(@TempDir Path folder) throws IOException {
    inbox = Files.createDirectory(folder.resolve("inbox"));
    destination = TestDatabase.of(to, folder);
  }

  @AfterEach
  final void close() {
    if (destination != null) {
      destination.close();
    }
  }

  final Pipeline table(String name) {
    return Pipeline.to(destination.url()).from(inbox.toString()).tables(name);
  }

  final Path write(String name, String text) throws IOException {
    return Files.writeString(place(name), text);
  }

  final Path write(String name, byte[] content) throws IOException {
    return Files.write(place(name), content);
  }

  final Path writeParquet(String name, String query) throws IOException, SQLException {
    Path written = inbox.resolveSibling("written.parquet");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("copy (%s) to '%s'".formatted(query, written));
    }
    return Files.move(written, place(name));
  }

  final void assertRows(String query, String... expected) {
    assertThat(destination.rows(query)).as(query).containsExactlyInAnyOrder(expected);
  }

  final void assertNoTable() {
    assertThat(destination.tables())
        .isSubsetOf("_lockstep_files", "_lockstep_runs", "_lockstep_state");
  }

  private Path place(String name) throws IOException {
    Path file = inbox.resolve(name);
    Files.createDirectories(file.getParent());
    return file;
  }
}
