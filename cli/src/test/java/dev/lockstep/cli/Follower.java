package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A {@code sync --capture log --every 1s} process that follows the {@link Bookkeepers}. */
final class Follower implements AutoCloseable {
  /** Only ends a hang. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final TestDatabase source;
  private final TestDatabase destination;
  private final Shell shell;
  private final List<Shell.Started> runs = new ArrayList<>();

  Follower(TestDatabase source, TestDatabase destination, Shell shell) {
    this.source = source;
    this.destination = destination;
    this.shell = shell;
  }

  private Shell.Started lockstep(String... words) throws IOException {
    Stream<String> flags =
        Stream.of(
            "--from",
            source.url(),
            "--to",
            destination.url(),
            "--table",
            "*",
            "--capture",
            "log",
            "--json");
    return shell.start(Stream.concat(Stream.of(words), flags).toArray(String[]::new));
  }

  void start() throws IOException {
    runs.add(lockstep("sync", "--every", "1s"));
  }

  Shell.Started startCheck() throws IOException {
    return lockstep("check");
  }

  private Shell.Started run() {
    return runs.get(runs.size() - 1);
  }

  long pid() {
    return run().process().pid();
  }

  /** Waits until the running process has committed more changes to each busy table. */
  void awaitProgress() throws IOException, InterruptedException {
    int seen = rounds(run()).size();
    Set<Object> waiting = new HashSet<>(Bookkeepers.TABLES);
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!waiting.isEmpty()) {
      assertRunning(deadline);
      Thread.sleep(100);
      List<String> rounds = rounds(run());
      for (; seen < rounds.size(); seen++) {
        new Ended(0, rounds.get(seen), "")
            .list("tables").stream()
                .filter(table -> "ok".equals(table.get("status")))
                .forEach(table -> waiting.remove(table.get("table")));
      }
    }
  }

  private void assertRunning(Instant deadline) throws IOException {
    assertThat(run().process().isAlive() && Instant.now().isBefore(deadline))
        .as("is running and getting on, after%n%s", Files.readString(run().err()))
        .isTrue();
  }

  /** The last line may be half written, and is left out. */
  private static List<String> rounds(Shell.Started run) throws IOException {
    String out = Files.readString(run.out());
    return out.substring(0, out.lastIndexOf('\n') + 1).lines().toList();
  }

  /** Is {@code kill -9}. */
  void kill() {
    run().close();
  }

  /** Each table holds whole transactions. No process may be running. */
  void assertBalanced() {
    for (String table : Bookkeepers.TABLES) {
      assertThat(
              destination.rows("select sum(amount), count(*) - count(distinct id) from " + table))
          .as("the balance and the repeated ids of %s", table)
          .containsExactly("0|0");
    }
  }

  /**
   * Once the source is quiet, the process catches up, stops when told to, and leaves equal tables.
   */
  void assertEndsEqual() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    Ended check;
    do {
      assertRunning(deadline);
      check = startCheck().await();
      assertThat(check.code()).as("%s", check).isNotEqualTo(ExitCode.DIFFERS);
    } while (!check.list("tables").stream().allMatch(table -> "PASS".equals(table.get("verdict"))));
    run().process().destroy();
    run().await().exited(0);
    for (String table : Bookkeepers.TABLES) {
      String all = "select region, id, amount, note from " + table + " order by id";
      assertThat(destination.rows(all)).as(table).isEqualTo(source.rows(all));
    }
    assertThat(messages())
        .noneMatch(line -> line.contains("Unexpected") || line.startsWith("\tat "));
  }

  /** The rounds of all its processes that changed a table or failed. */
  int rounds() throws IOException {
    int rounds = 0;
    for (Shell.Started run : runs) {
      rounds += rounds(run).size();
    }
    return rounds;
  }

  /** The warnings and errors of all its processes. */
  List<String> messages() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path err : runs.stream().map(Shell.Started::err).toList()) {
      lines.addAll(Files.readAllLines(err));
    }
    return lines;
  }

  /**
   * No log is lost here, so a complete read would only hide a wrong position. The exception is a
   * crash of MariaDB, after which Lockstep does not trust the binary log.
   */
  void assertReadOnlyChanges() throws IOException {
    assertThat(messages())
        .filteredOn(line -> !line.contains("has crashed, and its binary log"))
        .noneMatch(line -> line.matches(".*(whole table|everything) is read.*"));
  }

  @Override
  public void close() {
    runs.forEach(Shell.Started::close);
  }
}
