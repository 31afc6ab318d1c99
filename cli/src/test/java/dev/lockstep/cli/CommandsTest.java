package dev.lockstep.cli;

import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flags and the state commands, in this JVM. */
final class CommandsTest {
  private TestDatabase source;
  private TestDatabase destination;
  private String file;

  @BeforeEach
  void createOrders(@TempDir Path folder) throws IOException {
    source = TestDatabase.sqlite(folder);
    destination = TestDatabase.duckdb(folder);
    source.execute(
        "create table orders (id integer primary key, status text, note text, modified date)",
        """
        insert into orders values
          (1, 'paid', 'a', '2025-01-01'), (2, 'new', 'b', '2025-02-01'), (3, 'paid', 'c', '2025-03-01')
        """);
    file =
        Files.writeString(
                folder.resolve("erp.yaml"),
                """
        source: %s
        destination: %s
        tables:
          orders: {cursor: modified, where: "status = 'paid'", exclude_columns: note}
        """
                    .formatted(source.url(), destination.url()))
            .toString();
  }

  @Test
  void flagOverridesTheFile() {
    Ended.inProcess(
            "sync",
            file,
            "--where",
            "id in (1, 2)",
            "--exclude-columns",
            "status,note",
            "--destination-table",
            "raw_{table}")
        .exited(0);

    assertThat(destination.rows("select * from raw_orders order by id"))
        .containsExactly("1|2025-01-01", "2|2025-02-01");
  }

  @Test
  void nullInAFlagUnsetsTheFilesOption() {
    assertThat(sync("--where", "null", "--cursor", "null"))
        .contains(entry("strategy", "replace"), entry("inserted", "3"));
  }

  @Test
  void fullRefreshReadsEverything() {
    sync();

    assertThat(sync()).containsEntry("read", "1");
    assertThat(sync("--full-refresh")).contains(entry("read", "2"), entry("unchanged", "2"));
  }

  @Test
  void stateSetMovesWhereTheNextRunStarts() {
    sync();
    source.execute("update orders set status = 'paid' where id = 2");

    assertThat(
            Ended.inProcess("state", "set", file, "--value", "2025-02-01", "--json")
                .exited(0)
                .onlyTable())
        .containsEntry("cursor", "2025-02-01");

    assertThat(sync())
        .contains(entry("read", "2"), entry("inserted", "1"), entry("cursor", "2025-03-01"));
  }

  @Test
  void stateSetRefusesWhatIsNoCursor() {
    sync();

    Ended.inProcess("state", "set", file).exited(2).complained("--value");
    Ended.inProcess("state", "set", file, "--value", "42").exited(2).complained("2025-03-01");
    Ended.inProcess("state", "set", file, "--value", "2999-01-01").exited(2).complained("future");

    assertThat(Ended.inProcess("status", file, "--json").exited(0).onlyTable())
        .containsEntry("cursor", "2025-03-01");
  }

  @Test
  void stateResetKeepsTheRowsAndComparesThemAll() {
    sync();

    assertThat(Ended.inProcess("state", "reset", file, "--json").exited(0).onlyTable())
        .containsEntry("cursor", null);

    assertThat(sync()).contains(entry("read", "2"), entry("unchanged", "2"));
  }

  @ParameterizedTest
  @CsvSource({
    "--threads, 0",
    "--threads, many",
    "--memory, lots",
    "--memory, 1m",
    "--lookback, soon"
  })
  void wrongValueOfAFlagIsWrongUsage(String flag, String value) {
    Ended.inProcess("sync", file, flag, value).exited(2).complained(flag.substring(2));
  }

  private Map<String, Object> sync(String... flags) {
    return Ended.inProcess(
            Stream.concat(Stream.of("sync", file, "--json"), Stream.of(flags))
                .toArray(String[]::new))
        .exited(0)
        .onlyTable();
  }
}
