package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncListener;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each query would run for far longer than the time limit, which only ends a hang. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class CancellationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres | select 1 as id from pg_sleep(3600)
          mariadb  | select count(*) as id from seq_1_to_999999999999 where seq % 7 = 8
          duckdb   | select max(hash(range)) > 0 as id from range(999999999999999)
          """)
  void interruptStopsTheStatementAndTheWaitingTables(
      String engine, String query, @TempDir Path folder) {
    try (TestDatabase source =
            switch (engine) {
              case "postgres" -> TestDatabase.postgres();
              case "mariadb" -> TestDatabase.mariadb();
              default -> TestDatabase.duckdb(folder);
            };
        TestDatabase destination = TestDatabase.postgres()) {
      source.execute("create view a as " + query, "create view b as select 1 as id");
      Pipeline pipeline = Pipeline.to(destination.url()).from(source.url());

      RunResult run = pipeline.tables("a", "b").listener(interruptingSoon()).sync();

      assertThat(Thread.interrupted()).isTrue();
      assertThat(run.tables())
          .hasSize(2)
          .allSatisfy(table -> assertThat(table.error()).contains("cancelled"));
      sync(pipeline.tables("a").option("source_table", "b")).counted(inserted(1));
    }
  }

  private static SyncListener interruptingSoon() {
    Thread caller = Thread.currentThread();
    return new SyncListener() {
      private boolean asked;

      @Override
      public void progress(String table, String step, long rows, long expectedRows) {
        if (!asked) {
          asked = true;
          CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(caller::interrupt);
        }
      }
    };
  }
}
