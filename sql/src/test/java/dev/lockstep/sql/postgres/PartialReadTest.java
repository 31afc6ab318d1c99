package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.Waits;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that show less than the source holds, and so must not delete. */
final class PartialReadTest extends TwoPostgresDatabases {
  private static final String TEN =
      "insert into t select i, 'v' || i from generate_series(1, 10) i";
  private static final String RELOAD =
      "truncate t1; insert into t1 select i, 'v' || i from generate_series(1, 3) i";

  private void givenPartitions() {
    source()
        .execute(
            "create table t (id int primary key, v text) partition by range (id)",
            "create table t1 partition of t for values from (1) to (4)",
            "create table t2 partition of t default",
            "create view over_t as select * from t",
            TEN);
  }

  /** Commits once the run waits for the transaction's lock. */
  private Outcome commitDuring(Pipeline pipeline, OpenTransaction transaction) throws SQLException {
    CompletableFuture<Outcome> run = CompletableFuture.supplyAsync(() -> sync(pipeline));
    awaitWaiters(1, run);
    transaction.commit();
    return run.join();
  }

  private void awaitWaiters(int count, CompletableFuture<?> run) {
    String waiting =
        "select 1 from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()";
    while (source().rows(waiting).size() < count) {
      assertThat(run).isNotDone();
      Waits.pause(Duration.ofMillis(10));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "over_t"})
  void partitionThatIsReloadedDuringTheReadKeepsItsRows(String table) throws SQLException {
    givenPartitions();
    sync(pipeline(table)).counted(inserted(10));

    try (OpenTransaction reload = new OpenTransaction(source(), RELOAD)) {
      commitDuring(pipeline(table), reload).counted(unchanged(10));
    }

    assertEqualToSource(table);
  }

  @Test
  void firstLoadWithinOneDatabaseIsWholeDespiteAReload() throws SQLException {
    givenPartitions();
    Pipeline copy =
        Pipeline.to(source().url())
            .from(source().url())
            .tables("t")
            .option("destination_table", "copy");

    try (OpenTransaction reload = new OpenTransaction(source(), RELOAD)) {
      commitDuring(copy, reload).counted(inserted(10));
    }

    assertThat(source().rows("select count(*) from copy")).containsExactly("10");
  }

  /** The rewrite queues behind the look at the cursor, and the COPY behind the rewrite. */
  @Test
  void tableThatIsRewrittenAsTheReadBeginsLosesNoRow() throws SQLException {
    source()
        .execute(
            "create table t (id int primary key, n int, at timestamptz)",
            "insert into t values (1, 1, now() - interval '9 hours')");
    Pipeline t = pipeline("t").option("cursor", "at");
    sync(t).counted(inserted(1));
    source().execute("insert into t values (2, 2, now() - interval '5 hours'), (3, 3, now())");

    try (OpenTransaction blocker = new OpenTransaction(source(), "lock t")) {
      CompletableFuture<Outcome> run = CompletableFuture.supplyAsync(() -> sync(t));
      awaitWaiters(1, run);
      Thread rewrite =
          new Thread(
              () ->
                  source()
                      .execute("alter table t alter n type int using n + 0; select pg_sleep(0.3)"));
      rewrite.start();
      awaitWaiters(2, run);
      blocker.commit();
      run.join().counted(inserted(2), unchanged(1));
    }

    assertEqualToSource("t");
  }

  @Test
  void rowSecurityIsRefusedUnlessItIsAccepted() {
    String role = "reader_" + UUID.randomUUID().toString().substring(0, 8);
    source()
        .execute(
            "create table t (id int primary key, v text)",
            TEN,
            "create role " + role + " login password 'x'",
            "grant select on t to " + role);
    String url = ((PostgresDatabase) source()).urlAs(role, "x");
    Pipeline t = toDestination().from(url).tables("t");
    sync(t).counted(inserted(10));
    source()
        .execute(
            "alter table t enable row level security", "create policy few on t using (id <= 8)");

    sync(t).failed("row security", "BYPASSRLS", "allowRowSecurity");
    heal(t).erred("row security");
    repair(t).failed("row security");
    assertEqualToSource("t");

    sync(toDestination().from(url + "?allowRowSecurity=true").tables("t"))
        .counted(unchanged(8), deleted(2));
  }

  @Test
  void standbyOrBackupThatLacksCommitsChangesNothing() throws IOException {
    PostgresServer server = PostgresServer.startAnother();
    PostgresDatabase erp = TestDatabase.postgres(server);
    erp.execute("create table t (id int primary key, v text)", TEN);
    PostgresServer standby = server.startPausedStandby();
    PostgresServer backup = server.startBackup();
    try {
      erp.execute("insert into t values (11, 'new'), (12, 'new')");
      sync(from(erp)).counted(inserted(12));
      // The backup's own writes take it past the position that was saved.
      for (int i = 0; i < 5; i++) {
        erp.on(backup).execute("create table other" + i + " as select generate_series(1, 2000)");
      }

      for (PostgresServer copy : new PostgresServer[] {standby, backup}) {
        Pipeline old = from(erp.on(copy));
        sync(old).failed("older", "state reset");
        heal(old).failed(orphans(2)).warned("older");
        repair(old).failed("older");
        assertRows("select count(*) from t", "12");
      }

      server.crash();
      sync(from(erp)).counted(unchanged(12));
      from(erp.on(backup)).resetState();
      sync(from(erp.on(backup))).counted(unchanged(10), deleted(2));
    } finally {
      standby.stopAndRemove();
      backup.stopAndRemove();
      server.stopAndRemove();
    }
  }

  @Test
  void promotedBackupIsRefusedThoughTheCommitsThatItLacksWereNeverFlushed() throws IOException {
    PostgresServer server = PostgresServer.startAnother("wal_writer_delay = '10s'");
    PostgresDatabase erp = TestDatabase.postgres(server);
    erp.execute("create table t (id int primary key, v text)", TEN);
    PostgresServer restored = server.startPausedStandby();
    try {
      erp.execute("insert into t values (11, 'new')");
      sync(from(erp)).counted(inserted(11));
      erp.on(restored).execute("select pg_promote()", "create table a ()", "create table b ()");

      sync(from(erp.on(restored))).failed("older", "state reset");
      assertRows("select count(*) from t", "11");
    } finally {
      restored.stopAndRemove();
      server.stopAndRemove();
    }
  }

  private Pipeline from(TestDatabase database) {
    return toDestination().from(database.url()).tables("t");
  }
}
