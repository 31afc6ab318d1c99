package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.text.Json;
import org.junit.jupiter.api.Test;

/** Change capture from PostgreSQL, through the launcher. */
final class CaptureCommandTest extends Launched {
  @Test
  void setupPrintsSqlThatWorksAndDropRemovesWhatItMade() throws Exception {
    try (TestDatabase source = TestDatabase.postgres()) {
      source.execute(
          "create table orders (id integer primary key)", "insert into orders values (1), (2)");
      pipelineFile(source.url(), "sqlite:copy.db", "{orders: {capture: log, capture_name: feed}}");

      source.execute(shell.lockstep("capture", "setup", "--sql").exited(0).out().split("\n"));
      assertThat(source.rows("select tablename from pg_publication_tables"))
          .containsExactly("orders");
      shell.lockstep("sync").exited(0);
      Json table =
          Json.parse(shell.lockstep("status", "--json").exited(0).out()).objects("tables").get(0);
      Json capture = table.object("capture").orElseThrow();
      assertThat(capture.names())
          .containsExactly("position", "lag_seconds", "behind_bytes", "retained_bytes", "slot");
      assertThat(capture.text("slot")).isEqualTo("feed");

      assertThat(shell.lockstep("capture", "drop").exited(0).out())
          .contains("slot \"feed\"", "publication \"feed\"");
      assertThat(source.rows("select slot_name from pg_replication_slots where slot_name = 'feed'"))
          .isEmpty();
    }
  }

  /**
   * The keys alone would take several times this heap. The filter keeps the complete read short.
   */
  @Test
  @InFullRun
  void transactionOfFiveMillionRowsFitsASmallHeap() throws Exception {
    try (TestDatabase source = TestDatabase.postgres();
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute(
          "create table events (id integer primary key)", "insert into events values (0)");
      pipelineFile(source.url(), destination.url(), "{events: {capture: log, where: id < 1000}}");
      shell.lockstep("sync").exited(0);
      source.execute("insert into events select generate_series(1, 5000000)");

      shell.export("LOCKSTEP_JAVA_OPTS", "-Xmx128m").lockstep("sync").exited(0);

      assertThat(destination.rows("select count(*) from events")).containsExactly("1000");
    }
  }
}
