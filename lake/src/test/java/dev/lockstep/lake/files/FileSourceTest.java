package dev.lockstep.lake.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.plan.TableTypeHints;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a source of files does between being opened and closed. */
final class FileSourceTest {
  private static final String TEMPORARY = System.getProperty("java.io.tmpdir");

  @TempDir Path inbox;
  @TempDir Path temporary;
  private final Connectors run = new Connectors(0, StorageSettings.NONE);

  /** Other JVMs' tests share the usual one. */
  @BeforeEach
  void useOwnTemporarySpace() {
    System.setProperty("java.io.tmpdir", temporary.toString());
  }

  @AfterEach
  void close() {
    run.close();
    System.setProperty("java.io.tmpdir", TEMPORARY);
  }

  private Source open() {
    return run.source(Endpoint.parse(inbox.toString(), inbox), null);
  }

  private static SourceTable table(Source source, String name) {
    return source.table(
        name, new TableTypeHints(PipelineSpec.EMPTY.defaults(), List.of()), Optional.empty());
  }

  private List<Path> copies() throws IOException {
    List<Path> copies = new ArrayList<>();
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(temporary, Files::isDirectory)) {
      for (Path folder : folders) {
        try (Stream<Path> files = Files.list(folder)) {
          files.forEach(copies::add);
        }
      }
    }
    return copies;
  }

  @Test
  void cleanCsvIsReadWhereItLies() throws IOException {
    Files.writeString(
        inbox.resolve("t.csv"),
        "id,phone,at,n,note\r\n1,+34600,2026-03-04T10:00:00Z,1.234,\"1,5 é\"\r\n\r\n");

    try (Source source = open()) {
      assertThat(table(source, "t").relation()).contains(inbox.toString());
      assertThat(copies()).isEmpty();
    }
  }

  @Test
  void copiesLastUntilTheSourceIsClosedEvenAfterAFailure() throws IOException {
    Files.writeString(inbox.resolve("t.jsonl"), "{\"id\": 1}");
    Files.writeString(inbox.resolve("u.jsonl"), "{\"id\": \"\\ud800\"}");

    try (Source source = open()) {
      SourceTable first = table(source, "t");
      SourceTable second = table(source, "t");
      assertThatExceptionOfType(LockstepException.class).isThrownBy(() -> table(source, "u"));

      assertThat(
              source
                  .engine()
                  .count(
                      "SELECT count(*) FROM "
                          + first.relation()
                          + " a, "
                          + second.relation()
                          + " b"))
          .isOne();
      assertThat(copies()).isNotEmpty();
    }

    assertThat(copies()).isEmpty();
  }

  @Test
  void copyOfAKilledRunIsSweptAway() throws IOException {
    Path left =
        Files.createFile(
            Files.createDirectory(temporary.resolve("lockstep-scratch-1")).resolve("rows-0.csv"));
    Files.createFile(temporary.resolve("lockstep-scratch-1.lock"));
    Files.writeString(inbox.resolve("t.jsonl"), "{\"id\": 1}");

    try (Source source = open()) {
      table(source, "t");
    }

    assertThat(left).doesNotExist();
  }

  @Test
  void fileThatChangesAfterItWasCopiedIsNotConfirmed() throws IOException {
    Path file = Files.writeString(inbox.resolve("t.jsonl"), "{\"id\": 1}\n");

    try (Source source = open()) {
      SourceTable table = table(source, "t");
      Files.writeString(file, "{\"id\": 1}\n{\"id\": 2}\n");

      assertThatExceptionOfType(LockstepException.class)
          .isThrownBy(table.files().confirm()::run)
          .withMessageContaining("t.jsonl changed while it was being read");
    }
  }
}
