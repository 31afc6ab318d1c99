package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kill -9} in the middle of a first load. */
final class KilledLoadTest extends Launched {
  private static final int KILLED = 128 + 9;

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "duckdb", "sqlite", "iceberg", "delta", "parquet"})
  @Timeout(180)
  @InFullRun
  void nextRunFinishesTheLoad(String to, @TempDir Path temporary) throws Exception {
    try (TestDatabase source = TestDatabase.postgres();
        TestDatabase destination = TestDatabase.of(to, folder)) {
      createMovementsThatWaitAtRow3500(source);
      pipelineFile(
          source.url(),
          destination.url(),
          "{movements: {key: id, cursor: modified_at, chunk: 1000}}");

      shell.export("LOCKSTEP_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary);

      killWhileWaiting(source);

      assertThat(destination.tables()).doesNotContain("movements");
      assertThat(shell.lockstep("status", "--json").exited(0).onlyTable())
          .contains(entry("loaded_rows", "3000"), entry("cursor", null));

      Ended resumed = shell.lockstep("sync", "--json").exited(0);

      assertThat(resumed.err()).contains("resumed after 3,000 rows");
      assertThat(resumed.onlyTable()).containsEntry("cursor", "2025-07-28T08:00:00");
      String all = "select * from movements order by id";
      assertThat(destination.rows(all)).hasSize(5000).isEqualTo(source.rows(all));
      assertThat(destination.primaryKey("movements")).containsExactly("id");
      assertThat(destination.tables()).noneMatch(table -> table.startsWith("_lockstep_load"));
      assertThat(temporary).isEmptyDirectory();
    }
  }

  /** Declared stable, the function runs only for rows whose amount is read. */
  private static void createMovementsThatWaitAtRow3500(TestDatabase source) {
    source.execute(
        """
        create function amount(id integer) returns integer stable language plpgsql as $$
        begin
          if id = 3500 then perform pg_advisory_xact_lock_shared(1); end if;
          return id * 10;
        end $$
        """,
        """
        create view movements as
        select id, amount(id), timestamp '2025-01-01' + id * interval '1 hour' as modified_at
        from generate_series(1, 5000) as id
        """);
  }

  private void killWhileWaiting(TestDatabase source) throws Exception {
    try (Connection gate = source.connect();
        Statement statement = gate.createStatement()) {
      statement.execute("select pg_advisory_lock(1)");
      try (Shell.Started sync = shell.start("sync")) {
        while (sync.process().isAlive()
            && source.rows("select 1 from pg_locks where not granted").isEmpty()) {
          Thread.sleep(50);
        }
        sync.process().destroyForcibly();
        sync.await().exited(KILLED);
      }
    }
  }
}
