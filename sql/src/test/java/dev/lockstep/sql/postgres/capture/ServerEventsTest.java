package dev.lockstep.sql.postgres.capture;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Cases that change or stop the source's server, and so have one of their own. */
final class ServerEventsTest extends CapturedPostgres {
  private static PostgresServer server;

  @BeforeAll
  static void startServer() {
    server = PostgresServer.startAnother("synchronous_commit = local");
  }

  @AfterAll
  static void stopServer() {
    server.stopAndRemove();
  }

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres(server);
  }

  private void set(String name, String value) {
    source()
        .execute("alter system set %s = '%s'".formatted(name, value), "select pg_reload_conf()");
    await(() -> source().rows("show " + name).equals(List.of(value)));
  }

  @Test
  void commitThatAwaitsASynchronousStandbyArrivesOnceItIsVisible() throws Exception {
    Pipeline orders = givenCaptured("orders");
    set("synchronous_standby_names", "absent");
    CompletableFuture<Void> waiting =
        CompletableFuture.runAsync(
            () ->
                source().execute("set synchronous_commit = on", "delete from orders where id = 1"));
    await(
        () ->
            !source()
                .rows("select 1 from pg_stat_activity where wait_event = 'SyncRep'")
                .isEmpty());
    source().execute("delete from orders where id = 2");

    sync(orders).counted(deleted(1), unchanged(1));
    set("synchronous_standby_names", "");
    waiting.get();

    sync(orders).counted(deleted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  void commitThatIsVisibleBeforeItIsFlushedIsWaitedFor() {
    Pipeline orders = givenCaptured("orders");
    for (int id = 1; id <= 3; id++) {
      source()
          .execute(
              "set synchronous_commit = off", "update orders set status = 'new' where id = " + id);

      sync(orders).counted(updated(1));
    }
  }

  @Test
  void invalidatedSlotIsMadeAnew() {
    Pipeline orders = givenCaptured("orders");
    awaitFreeSlot();
    set("max_slot_wal_keep_size", "0");
    while (!slots("wal_status").contains("lost")) {
      writeLog(1);
      source().execute("select pg_switch_wal()", "checkpoint");
    }
    set("max_slot_wal_keep_size", "-1");
    source().execute("delete from orders where id = 1");

    sync(orders).counted(deleted(1), unchanged(2)).warned(WHOLE, "slot");
    sync(orders).counted().didNotWarn();
  }

  @Test
  void crashLosesNoChangeAndCausesNoCompleteRead() throws IOException {
    Pipeline orders = givenCaptured("orders");
    source().execute("delete from orders where id = 1");
    server.crash();

    sync(orders).counted(deleted(1)).didNotWarn();
  }

  /** Another table holds the slot back, so the stream has log that it does not confirm. */
  @Test
  void openStreamDoesNotBlockAShutdown() {
    Pipeline orders = givenCaptured("orders");
    givenCaptured("users");
    source().execute("delete from orders where id = 1", "delete from users where id = 1");

    orders
        .listener(
            new SyncListener() {
              @Override
              public void finished(SyncResult result) {
                server.restart();
              }
            })
        .sync();

    sync(captured("users")).counted(deleted(1)).didNotWarn();
  }

  @Test
  void failoverLeadsToACompleteRead() throws IOException {
    Pipeline orders = givenCaptured("orders");
    awaitFreeSlot();
    PostgresServer standby = server.startPausedStandby();
    try {
      PostgresDatabase promoted = ((PostgresDatabase) source()).on(standby);
      sync(orders.from(promoted.url())).failed("standby");
      promoted.execute("select pg_promote()", "delete from orders where id = 1");

      sync(orders.from(promoted.url())).counted(deleted(1), unchanged(2)).warned(WHOLE);
    } finally {
      standby.stopAndRemove();
    }
  }

  @Test
  @InFullRun
  void wrongWalLevelIsNamedWithItsRemedy() {
    PostgresServer plain = PostgresServer.startAnother("wal_level = replica");
    try {
      TestDatabase shop = TestDatabase.postgres(plain);
      shop.execute("create table orders (id integer primary key)");
      Pipeline orders = captured("orders").from(shop.url());

      sync(orders).failed("wal_level", "restart");
      assertThat(shop.rows("select pubname from pg_publication")).isEmpty();
      shop.execute(orders.captureSetupSql().toArray(new String[0]));
      plain.restart();

      sync(orders).counted();
    } finally {
      plain.stopAndRemove();
    }
  }

  @Test
  @InFullRun
  void writerThatStaysOpenIsNamed() throws SQLException {
    givenCaptured("orders");
    source().execute("create table users (id integer primary key)");
    try (OpenTransaction writer =
        new OpenTransaction(
            source(), "set application_name = 'nightly job'", "insert into users values (1)")) {
      Outcome refused = sync(captured("users")).wasLocked();

      assertThat(refused.result().error()).contains("nightly job", "process id");
      writer.commit();
    }
    sync(captured("users")).counted(inserted(1));
  }
}
