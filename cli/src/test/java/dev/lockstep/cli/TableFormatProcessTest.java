package dev.lockstep.cli;

import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes that race for a table of files, or are killed as they commit. */
@Timeout(300)
final class TableFormatProcessTest extends Launched {
  private static final String ROWS = "select id, status from orders order by id";
  private static final List<String> BEFORE = List.of("1|new", "2|new", "3|new");
  private static final List<String> AFTER = List.of("1|new", "2|paid", "3|new", "4|new");

  private Path root;
  private TestDatabase lake;

  private void givenOrders(String format) throws IOException {
    root = Files.createTempDirectory(folder, format);
    lake = TestDatabase.of(format, root);
    deliver("inbox/orders/1.csv", "1,north,new\n2,south,new\n3,south,new\n");
    Ended.inProcess(sync("inbox")).exited(0);
    deliver("inbox/orders/2.csv", "2,south,paid\n4,west,new\n");
  }

  private void deliver(String name, String rows) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), "id,region,status\n" + rows);
  }

  private String[] sync(String inbox) {
    return new String[] {
      "sync",
      "--from",
      root.resolve(inbox).toString(),
      "--to",
      lake.url(),
      "--table",
      "orders",
      "--key",
      "id",
      "--partition-by",
      "region",
      "--json"
    };
  }

  private Path warehouse() {
    return Path.of(lake.url().replaceFirst("^\\w+:", ""));
  }

  /** Without the ids and numbers in their names. */
  private List<String> files() {
    try (Stream<Path> paths = Files.walk(warehouse())) {
      return paths
          .filter(Files::isRegularFile)
          .map(
              path ->
                  root.relativize(path)
                      .toString()
                      .replaceAll("\\p{XDigit}{16}|\\p{XDigit}{8}-[-\\p{XDigit}]{27}|\\d+", ""))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta", "parquet"})
  @InFullRun
  void twoProcessesThatInsertOneKeyLeaveOneRow(String format) throws Exception {
    givenOrders(format);
    deliver("other/orders/3.csv", "4,west,new\n");

    try (Paused first = new Paused(folder, sync("inbox"))) {
      assertThat(first.runUntil(() -> true)).as("has classified the key as new").isTrue();
      assertThat(shell.lockstep(sync("other")).exited(4).onlyTable())
          .containsEntry("status", "locked");
      try (Shell.Started second = shell.start(sync("other"))) {
        assertThat(first.finish().exited(0).onlyTable()).containsEntry("inserted", "1");
        assertThat(second.await().exited(0).onlyTable())
            .containsEntry("inserted", "0")
            .containsEntry("unchanged", "1");
      }
    }

    assertThat(lake.rows(ROWS)).isEqualTo(AFTER);
  }

  @Test
  void backupTakenDuringARunCannotDeleteTheLiveTablesFiles() throws Exception {
    givenOrders("delta");
    Path backup = folder.resolve("backup");
    int before = files().size();
    try (Paused sync = new Paused(folder, sync("inbox"))) {
      assertThat(sync.runUntil(() -> files().size() > before + 1))
          .as("has a journal and a data file")
          .isTrue();
      assertThat(
              new ProcessBuilder("cp", "-a", warehouse().toString(), backup.toString())
                  .start()
                  .waitFor())
          .isZero();
      sync.finish().exited(0);
    }

    Ended.inProcess("maintain", "--to", "delta:" + backup, "--table", "orders").exited(0);

    assertThat(lake.rows(ROWS)).isEqualTo(AFTER);
  }

  @Test
  void killBetweenTheRenamesOfAFolderSwapLosesNothing() throws Exception {
    givenOrders("parquet");
    Path table = warehouse().resolve("orders");

    try (Paused sync = new Paused(folder, sync("inbox"))) {
      assertThat(sync.runUntil(() -> !Files.exists(table))).as("took the folder away").isTrue();
    }

    assertThat(table).doesNotExist();
    assertThat(
            Ended.inProcess("show", "--to", lake.url(), "--table", "orders", "--json")
                .exited(0)
                .list("rows"))
        .hasSize(4);
    assertThat(Ended.inProcess(sync("inbox")).exited(0).onlyTable()).containsEntry("read", "0");
    assertThat(lake.rows(ROWS)).isEqualTo(AFTER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta", "parquet"})
  @InFullRun
  void killAtAnyStepLeavesACommitAndTheNextRunNoStrayFile(String format) throws Exception {
    givenOrders(format);
    AtomicInteger steps = new AtomicInteger();
    try (Paused whole = new Paused(folder, sync("inbox"))) {
      whole.runUntil(() -> steps.incrementAndGet() < 0);
    }
    List<String> tidy = files();

    Set<String> readAgain = new TreeSet<>();
    for (int step = 1; step <= steps.get(); step++) {
      givenOrders(format);
      AtomicInteger left = new AtomicInteger(step);
      try (Paused sync = new Paused(folder, sync("inbox"))) {
        assertThat(sync.runUntil(() -> left.decrementAndGet() == 0)).isTrue();
      }
      if (lake.tables().contains("orders")) {
        assertThat(lake.rows(ROWS)).as("after step %s", step).isIn(BEFORE, AFTER);
      }

      readAgain.add((String) Ended.inProcess(sync("inbox")).exited(0).onlyTable().get("read"));

      assertThat(lake.rows(ROWS)).as("after step %s", step).isEqualTo(AFTER);
      assertThat(files()).as("after step %s", step).isEqualTo(tidy);
    }
    assertThat(readAgain).as("kills on both sides of the commit").containsExactly("0", "2");
  }
}
