package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code history}, {@code show --as-of} and {@code maintain} on the command line. */
final class TableFormatCommandsTest {
  @TempDir Path folder;
  private String to;

  private void givenAPriceChange(String destination) throws IOException {
    to = destination + ":" + folder.resolve("lake");
    for (String price : List.of("10", "12")) {
      Files.writeString(folder.resolve("prices.csv"), "id,price\n1," + price + "\n2,5\n3,7\n");
      run("sync", "--from", folder.resolve("prices.csv").toString(), "--key", "id").exited(0);
    }
  }

  private Ended run(String... arguments) {
    return Ended.inProcess(
        Stream.concat(Stream.of(arguments), Stream.of("--to", to, "--table", "prices"))
            .toArray(String[]::new));
  }

  private String firstRowAsOf(Object when) {
    return run("show", "--csv", "--as-of", (String) when).exited(0).out().lines().toList().get(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta"})
  void historyNamesTheSnapshotsThatShowCanReadUntilTheyExpire(String format) throws IOException {
    givenAPriceChange(format);
    Ended history = run("history", "--json").exited(0);
    List<Map<String, Object>> snapshots = history.list("snapshots");
    Map<String, Object> old = snapshots.get(1);

    assertThat(snapshots)
        .extracting(snapshot -> snapshot.get("run_id"))
        .hasSize(2)
        .isEqualTo(history.list("runs").stream().map(run -> run.get("run_id")).toList());
    assertThat(run("history").exited(0).out()).contains("snapshot", (String) old.get("run_id"));
    assertThat(firstRowAsOf(old.get("snapshot_id"))).isEqualTo("1,10");
    assertThat(firstRowAsOf(old.get("committed_at"))).isEqualTo("1,10");
    assertThat(firstRowAsOf(snapshots.get(0).get("committed_at"))).isEqualTo("1,12");
    run("show", "--as-of", "2001-01-01").exited(1).complained("2001-01-01", "history");

    assertThat(run("maintain", "--json").exited(0).onlyTable())
        .containsEntry("expired_snapshots", "0");
    assertThat(run("maintain", "--retain", "30d", "--json").exited(0).onlyTable())
        .containsEntry("expired_snapshots", "0");
    assertThat(firstRowAsOf(old.get("snapshot_id"))).isEqualTo("1,10");

    assertThat(run("maintain", "--retain", "0s").exited(0).out()).contains("prices", "ok");
    run("show", "--as-of", (String) old.get("snapshot_id")).exited(1).complained("expired");
    assertThat(run("history", "--json").list("snapshots")).hasSize(1);
    assertThat(run("show", "--csv").out().lines())
        .containsExactly("id,price", "1,12", "2,5", "3,7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "duckdb"})
  void tableWithoutSnapshotsHasNoPastToShow(String destination) throws IOException {
    givenAPriceChange(destination);

    run("show", "--as-of", "0").exited(1).complained("Iceberg", "Delta");
    assertThat(run("history", "--json").exited(0).list("snapshots")).isEmpty();
    assertThat(run("maintain", "--retain", "0s", "--json").exited(0).onlyTable())
        .containsEntry("status", "ok");
  }

  @Test
  void wrongArgumentsAreNamed() {
    to = "delta:" + folder.resolve("lake");

    run("show", "--as-of", "yesterday").exited(2).complained("yesterday");
    run("maintain", "--retain", "30").exited(2).complained("--retain", "30d");
    run("maintain").exited(1).complained("prices", "no such table");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "iceberg:lake?catalogue=x, parameter",
    "iceberg:lake?uri=mysql://me:hunter2@host/db, not a SQL catalog",
    "iceberg:lake?namespace=../up, namespace",
    "delta:gs://bucket/lake, s3://bucket/prefix",
    "parquet:lake?schema=raw, no parameters"
  })
  void urlThatCannotBeServedIsWrongUsage(String url, String word) {
    to = url;

    assertThat(run("sync", "--from", folder.toString()).exited(2).complained(word).err())
        .doesNotContain("hunter2");
  }
}
