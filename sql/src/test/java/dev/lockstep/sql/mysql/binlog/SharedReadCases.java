package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Waits;
import dev.lockstep.testing.InFullRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many tables, or many rounds, that share one reader. */
interface SharedReadCases extends BinlogScenario {
  int TABLES = 6;
  int FILLER_BYTES = 2_000_000;

  /** Each table is further behind than the one before it, which is the worst order. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  default void logIsSentOnceForAllTables(int threads) {
    givenTables();
    for (int table = TABLES - 1; table >= 0; table--) {
      sync(captured("t" + table)).succeeded();
      changeAll(table);
    }
    long before = globalStatus("Bytes_sent");

    List<SyncResult> results = captured("t*").threads(threads).sync().tables();

    assertThat(globalStatus("Bytes_sent") - before)
        .isBetween(1L * TABLES * FILLER_BYTES, (TABLES + 1L) * FILLER_BYTES);
    assertThat(results).flatMap(SyncResult::warnings).isEmpty();
    assertThat(results).map(SyncResult::read).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
    assertThat(results).map(SyncResult::inserted).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @Test
  @InFullRun
  default void loopIsSentEachEventOnceAndOutlivesAReset() throws InterruptedException {
    givenTables();
    Pipeline all = captured("t*");
    all.sync();
    List<SyncResult> results = new CopyOnWriteArrayList<>();
    Thread loop =
        new Thread(
            () ->
                all.syncEvery(Duration.ofSeconds(1)).run(round -> results.addAll(round.tables())));
    long before = globalStatus("Bytes_sent");
    loop.start();
    try {
      for (int round = 1; round <= 2; round++) {
        changeAll(round);
        await(results, SyncResult::inserted, (long) round * TABLES);
      }
      assertThat(globalStatus("Bytes_sent") - before).isLessThan(3L * FILLER_BYTES);
      assertThat(results).flatMap(SyncResult::warnings).isEmpty();

      run("set sql_log_bin = 0", "delete from t0 where id = 1");
      run(isMariaDb() ? "reset master" : "reset binary logs and gtids");
      await(results, SyncResult::deleted, 1);
      changeAll(3);
      await(results, SyncResult::inserted, 3L * TABLES);
    } finally {
      loop.interrupt();
      loop.join();
    }
    assertEqualToSource("t0");
  }

  @Test
  default void twoCopiesOfOneTableBothGetItsChanges() throws IOException {
    run("create table items (id int primary key)");
    Path file = folder().resolve("lockstep.yaml");
    Files.writeString(
        file,
        """
        source: %s
        destination: %s
        tables:
          odd: {source_table: items, capture: log, where: "mod(id, 2) = 1"}
          even: {source_table: items, capture: log, where: "mod(id, 2) = 0"}
        """
            .formatted(source().url(), destination().url()));
    load(file).sync();
    run("insert into items values (1), (2)");

    assertThat(load(file).sync().tables()).flatMap(SyncResult::warnings).isEmpty();

    assertRows("select id from odd", "1");
    assertRows("select id from even", "2");
  }

  private void givenTables() {
    run("create table filler (note longtext)");
    for (int table = 0; table < TABLES; table++) {
      run("create table t" + table + " (id int primary key)");
    }
  }

  private void changeAll(int id) {
    run("insert into filler values (repeat('a', " + FILLER_BYTES + "))");
    for (int table = 0; table < TABLES; table++) {
      run("insert into t" + table + " values (" + id + ")");
    }
  }

  private static void await(List<SyncResult> results, ToLongFunction<SyncResult> count, long sum) {
    while (results.stream().mapToLong(count).sum() < sum) {
      assertThat(results).map(SyncResult::error).filteredOn(Objects::nonNull).isEmpty();
      Waits.pause(Duration.ofMillis(50));
    }
  }
}
