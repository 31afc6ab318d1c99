package dev.lockstep.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.simulation.Sabotage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Failures at each call of a short stretch, which a quick simulation would seldom hit. */
final class NarrowWindowsTest {

  @TempDir Path folder;

  private void deliver(String name, String rows) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("in/t")).resolve(name), "id,v\n" + rows);
  }

  private Pipeline inbox(String destination) {
    return Pipeline.to(destination).from(folder + "/in").tables("t").option("key", "id");
  }

  private List<String> files(String below, String pattern) throws IOException {
    try (Stream<Path> paths = Files.walk(folder.resolve(below))) {
      return paths
          .map(path -> path.getFileName().toString())
          .filter(name -> name.matches(pattern))
          .toList();
    }
  }

  /** In a program that goes on, such a session would keep its file or its table locked. */
  @ParameterizedTest
  @CsvSource({"postgresql, 12", "mariadb, 12", "duckdb, 30", "parquet, 16"})
  void sessionThatFailsAsItOpensIsClosed(String scheme, int openingCalls) throws SQLException {
    try (TestDatabase source =
            TestDatabase.of(scheme.equals("parquet") ? "duckdb" : scheme, folder);
        TestDatabase destination = TestDatabase.of(scheme, folder)) {
      source.execute("create table t (id integer primary key)");
      Pipeline pipeline = Pipeline.to(destination.url()).from(source.url()).tables("t");
      for (int call = 1; call <= openingCalls; call++) {
        assertThat(Sabotage.failingAt(call, pipeline::sync)).isTrue();
      }
    }
  }

  @Test
  void fileIsArchivedOnceWhereverARunDies() throws Exception {
    Pipeline pipeline =
        inbox("sqlite:" + folder.resolve("t.db")).option("archive", folder + "/archive");
    List<String> delivered = new ArrayList<>();
    boolean died = true;
    for (int call = 1; died; call++) {
      delivered.add(call + ".csv");
      deliver(call + ".csv", call + ",new\n");
      if (call == 1) {
        Outcome.sync(pipeline).succeeded();
        continue;
      }
      died = Sabotage.dyingAfterCommit(call, pipeline::sync);

      Outcome.sync(pipeline).counted();

      assertThat(files("archive", ".*\\..*")).containsExactlyInAnyOrderElementsOf(delivered);
    }
    assertThat(delivered).hasSizeGreaterThan(4);
  }

  @Test
  void icebergExpiryThatDiesIsFinishedByTheNext() throws Exception {
    Pipeline pipeline = inbox("iceberg:" + folder.resolve("lake"));
    deliver("0.csv", "1,first\n");
    Outcome.sync(pipeline).succeeded();
    int deaths = 0;
    for (int call = 2; ; call += 3) {
      deliver(call + ".csv", "1,v" + call + "\n");
      Outcome.sync(pipeline).succeeded();
      if (!Sabotage.dyingAfterCommit(call, () -> pipeline.maintain(Duration.ZERO))) {
        break;
      }
      deaths++;

      assertThat(pipeline.maintain(Duration.ZERO).get(0).error()).isNull();

      assertThat(files("lake", "lockstep-.*\\.parquet|snap-.*")).hasSize(2);
    }
    assertThat(deaths).isPositive();
  }
}
