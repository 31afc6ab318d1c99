package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest {
  @TempDir Path folder;
  private TestDatabase destination;

  @BeforeEach
  void createDestination() {
    destination = TestDatabase.duckdb(folder);
  }

  private Pipeline inbox(String source) {
    return Pipeline.to(destination.url())
        .from(folder + "/" + source)
        .tables("orders")
        .option("key", "id");
  }

  private Pipeline archiving(String source) {
    return inbox(source).option("archive", folder.resolve("archive").toString());
  }

  private void write(String name, String rows) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "id,status\n" + rows + "\n");
  }

  /** With the day's folder spelled DAY. */
  private List<String> csvFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(file -> folder.relativize(file).toString().replaceFirst("/\\d{8}/", "/DAY/"))
          .filter(name -> name.endsWith(".csv"))
          .sorted()
          .toList();
    }
  }

  @Test
  void loadedFilesMoveAndNoneIsOverwritten() throws IOException {
    write("in/orders/a.csv", "42,pending");
    sync(archiving("in")).counted(inserted(1));
    write("in/orders/a.csv", "42,paid");

    sync(archiving("in")).counted(updated(1));

    assertThat(csvFiles())
        .containsExactly("archive/DAY/orders/a-2.csv", "archive/DAY/orders/a.csv");
    assertThat(destination.rows("select * from orders")).containsExactly("42|paid");
  }

  @ParameterizedTest
  @ValueSource(strings = {"in", "in/orders.csv", "in/*.csv"})
  void anArchivedInboxDeletesNothing(String source) throws IOException {
    write("in/orders.csv", "42,pending");
    sync(archiving(source)).counted(inserted(1));

    sync(archiving(source)).counted();
    Outcome.fullRefresh(archiving(source)).counted();

    assertThat(csvFiles()).containsExactly("archive/DAY/orders.csv");
    assertThat(destination.rows("select * from orders")).containsExactly("42|pending");
  }

  @Test
  void aFileThatWasCommittedButNotMovedIsMovedWithoutLoading() throws IOException {
    write("in/orders/a.csv", "42,pending");
    Path obstacle = Files.createFile(folder.resolve("archive"));
    sync(archiving("in")).failed("committed", "a.csv");
    Files.delete(obstacle);

    sync(archiving("in")).counted();

    assertThat(csvFiles()).containsExactly("archive/DAY/orders/a.csv");
    assertThat(destination.rows("select * from orders")).containsExactly("42|pending");
  }

  @Test
  void oneBadFileKeepsEveryFileInTheInbox() throws IOException {
    write("in/orders/a.csv", "42,pending");
    write("in/orders/b.csv", "43,paid,extra");

    sync(archiving("in")).failed("b.csv");

    assertThat(csvFiles()).containsExactly("in/orders/a.csv", "in/orders/b.csv");
  }

  @Test
  void aFileThatArrivesDuringTheRunWaitsForTheNext() throws IOException {
    write("in/orders/a.csv", "41,paid");
    sync(archiving("in")).counted(inserted(1));
    write("in/orders/b.csv", "42,pending");
    write("late.csv", "43,paid");
    Runnable arrive =
        () ->
            assertThat(
                    folder
                        .resolve("late.csv")
                        .toFile()
                        .renameTo(folder.resolve("in/orders/c.csv").toFile()))
                .isTrue();

    sync(Steps.beforeApplying(archiving("in"), arrive)).counted(inserted(1));

    assertThat(csvFiles()).contains("in/orders/c.csv");
    sync(archiving("in")).counted(inserted(1));
  }

  @Test
  void anArchiveThatWouldBeReadAgainOrEmptyTheSourceIsRefused() throws IOException {
    write("in/orders/a.csv", "42,pending");

    sync(inbox("in").option("archive", folder + "/in/orders/done")).failed("loaded again");
    sync(inbox("in/**/*.csv").option("archive", folder + "/in/done")).failed("loaded again");
    sync(archiving("in").option("changes", "false")).failed("changes: true");

    assertThat(csvFiles()).containsExactly("in/orders/a.csv");
  }

  @Test
  void anEqualRowInANewFileArrivesEvenAfterTheTableWasEdited() throws IOException {
    Pipeline events = archiving("in").option("key").option("strategy", "append");
    write("in/orders/a.csv", "1,new\n2,new");
    sync(events).counted(inserted(2));
    destination.execute("delete from orders where id = 1");
    write("in/orders/b.csv", "2,new");

    sync(events).counted(inserted(1)).didNotWarn();
    events.resetState();
    write("in/orders/c.csv", "2,new");
    sync(events).counted(inserted(1));

    assertThat(destination.rows("select id from orders")).containsExactly("2", "2", "2");
  }

  @Test
  void twoTablesCannotShareAnInboxThatIsArchived() throws IOException {
    write("in/orders/a.csv", "42,pending");

    Outcome.assertWrongUsage(
        () -> archiving("in").tables("copy").option("source_table", "orders").sync(), "same files");

    assertThat(csvFiles()).containsExactly("in/orders/a.csv");
  }

  @Test
  void aFileIsKnownUnderAnotherSpellingOfItsSource() throws IOException {
    write("in/orders/a.csv", "42,pending");
    sync(inbox("in").option("key").option("strategy", "append")).counted(inserted(1));

    sync(inbox("in/orders/*.csv").option("key").option("strategy", "append")).counted();
  }

  @Test
  void aGlobDoesNotReachIntoADeltaTable() throws IOException {
    write("in/orders/a.csv", "42,pending");
    Files.createDirectory(folder.resolve("in/orders/_delta_log"));

    sync(inbox("in/**/*.csv")).failed("Delta");
  }

  @Test
  void onlyFoldersBelowTheSourceGiveColumnsAndNeverOverwriteOne() throws IOException {
    Path file = folder.resolve("env=prod/in/orders/day=2026-01-01/region=a%20b/p.parquet");
    Files.createDirectories(file.getParent());
    destination.execute("copy (select 1 as id, 'test' as env, 'own' as day) to '" + file + "'");

    sync(inbox("env=prod/in")).counted(inserted(1));

    assertThat(destination.rows("select * from orders")).containsExactly("1|test|own|a b");
  }

  @Test
  void aStarStaysInItsFolderAndTwoGoDeeper() throws IOException {
    write("in/a.csv", "1,paid");
    write("in/2026/03/b.csv", "2,paid");

    sync(inbox("in/*.csv")).counted(inserted(1));
    sync(inbox("in/**/*.csv")).counted(inserted(1));

    assertThat(destination.rows("select id from orders")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void filesAreNotArchivedForAnUnloggedTable() throws IOException {
    write("in/orders/a.csv", "1,new");
    try (TestDatabase postgres = TestDatabase.postgres()) {
      postgres.execute("create unlogged table orders (id int primary key, status text)");

      sync(archiving("in").option("destination", postgres.url())).failed("unlogged", "SET LOGGED");
    }

    assertThat(csvFiles()).containsExactly("in/orders/a.csv");
  }
}
