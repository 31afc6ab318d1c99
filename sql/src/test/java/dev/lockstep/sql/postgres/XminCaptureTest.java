package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Steps;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code capture: xmin} finds every written row with no right but SELECT. */
final class XminCaptureTest extends TwoPostgresDatabases {
  private Pipeline givenCapturedOrders() {
    Pipeline orders = givenOrders().option("capture", "xmin");
    sync(orders).counted(inserted(3)).didNotWarn();
    return orders;
  }

  private void pay(int id) {
    source().execute("update orders set status = 'PAID' where id = " + id);
  }

  @Test
  void onlyWrittenRowsAreReadAndDeletesNeedTheirOption() {
    Pipeline orders = givenCapturedOrders();
    pay(41);
    addOrder(44, "2020-01-01");
    source().execute("delete from orders where id = 42");
    destination().execute("update orders set status = 'edited' where id = 43");

    check(orders).failed(pending(2), orphans(1), stale(1));
    check(orders.option("deletes", "true")).failed(pending(3), stale(1));
    plan(orders).advised("merge", "xmin").outcome().counted(inserted(1), updated(1));
    sync(orders).counted(inserted(1), updated(1)).didNotWarn();
    sync(orders.option("deletes", "true")).counted(deleted(1));
    assertOrders("41|PAID", "43|edited", "44|new");
  }

  @Test
  void replaceDeletesWithoutBeingAsked() {
    Pipeline orders = givenOrders().option("capture", "xmin").option("strategy", "replace");
    sync(orders).counted(inserted(3));
    pay(41);
    source().execute("delete from orders where id = 42");

    sync(orders).counted(updated(1), deleted(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void idleTableKeepsItsPosition(String deletes) {
    Pipeline orders = givenCapturedOrders().option("deletes", deletes);
    String before = orders.status().get(0).capture().position();
    source().execute("create table others as select 1 as id");

    sync(orders).counted().didNotWarn();
    assertThat(orders.status().get(0).capture().position()).isEqualTo(before);
  }

  @Test
  void rowsOfAnOpenTransactionAndItsSavepointsArriveOnceItCommits() throws SQLException {
    Pipeline orders = givenCapturedOrders();
    try (Connection slow = source().connect();
        Statement statement = slow.createStatement()) {
      statement.execute(
          "begin; savepoint a; update orders set status = 'slow' where id = 42; release a");
      pay(41);
      sync(orders).counted(updated(1));
      sync(orders).counted(unchanged(1));
      statement.execute("commit");
    }

    sync(orders).counted(updated(1), unchanged(1));
    sync(orders).counted();
    assertEqualToSource("orders");
  }

  @Test
  void frozenRowIsStillFound() {
    Pipeline orders = givenCapturedOrders();
    pay(41);
    source().execute("vacuum freeze orders");

    sync(orders).counted(updated(1)).didNotWarn();
  }

  @Test
  void manyNewRowsAllArriveAndOnlyTheUuidsNearADeleteAreRead() {
    source()
        .execute(
            "create table t (id uuid primary key)",
            "insert into t values (md5('0')::uuid), (md5('-1')::uuid)");
    Pipeline t = pipeline("t").option("capture", "xmin").option("deletes", "true");
    sync(t).counted(inserted(2));
    source()
        .execute(
            "insert into t select md5(n::text)::uuid from generate_series(1, 50002) as n",
            "delete from t where id = md5('0')::uuid",
            "analyze t");
    AtomicLong keys = new AtomicLong();

    sync(Steps.notingLastRead(t, keys)).counted(inserted(50_002), deleted(1));
    assertThat(keys).hasValueLessThan(20);
  }

  @Test
  void positionTooFarBackToCompareCausesACompleteRead() {
    Pipeline orders = givenCapturedOrders();
    pay(41);
    destination()
        .execute(
            "update _lockstep_state set state = regexp_replace(state, '\"position\":\"\\d+\"', '\"position\":\"-2147483648\"')");

    sync(orders).counted(updated(1), unchanged(2)).warned("two billion");
  }

  @Test
  void truncateAndRewriteCauseACompleteRead() {
    Pipeline orders = givenCapturedOrders().option("deletes", "true");
    source()
        .execute(
            "alter table orders drop status",
            "alter table orders add status varchar(20) default 'x'");
    sync(orders).counted(updated(3)).warned("whole table");
    source().execute("vacuum full orders");
    sync(orders).counted(unchanged(3)).warned("rewritten");

    source().execute("truncate orders");
    sync(orders).failed("allow_shrink");
    sync(orders.option("allow_shrink", "true")).counted(deleted(3));
  }

  @Test
  void attachedPartitionBringsItsOldRows() {
    source()
        .execute(
            "create table t (id int primary key, n int) partition by range (id)",
            "create table low partition of t for values from (0) to (10)",
            "create table high (id int primary key, n int)",
            "insert into t values (1, 0), (2, 0)",
            "insert into high values (11, 0), (12, 0), (13, 0)");
    Pipeline t = pipeline("t").option("capture", "xmin").option("deletes", "true");
    sync(t).counted(inserted(2));

    source().execute("alter table t attach partition high for values from (10) to (20)");
    sync(t).counted(inserted(3), unchanged(2)).warned("partitions");
    // The new row has the same address in its partition as row 13 in the other.
    source().execute("update t set id = 3 where id = 11");
    sync(t).counted(inserted(1), deleted(1)).didNotWarn();
    assertEqualToSource("t");
  }

  @Test
  void rowThatMovesToAnotherGroupLeavesItsOldOne() {
    source()
        .execute(
            "create table t (doc int, item int)",
            "insert into t values (1, 1), (1, 2), (2, 3), (3, 4)");
    Pipeline t =
        pipeline("t")
            .option("capture", "xmin")
            .option("strategy", "delete+insert")
            .option("replace_groups", "true")
            .option("key", "doc")
            .option("deletes", "true");
    sync(t).counted(inserted(4));
    source().execute("update t set doc = 2 where item = 2");

    sync(t).counted(inserted(1), unchanged(2), deleted(1));
    assertEqualToSource("t");
  }

  @Test
  void newRowThatRepeatsAnOldKeyIsRefused() {
    Pipeline orders = givenOrders().option("capture", "xmin").option("key", "status");
    sync(orders).counted(inserted(3));
    source().execute("insert into orders (id, status) values (44, 'paid')");

    sync(orders).failed("not unique", "status=paid");
  }

  @Test
  void storedRowWithoutAKeyIsNotPending() {
    destination().execute("create table orders (id integer)");
    Pipeline orders = givenOrders().option("capture", "xmin").option("deletes", "true");
    sync(orders).counted(inserted(3));
    destination().execute("insert into orders (id) values (null), (7)");

    check(orders).failed(orphans(1), pending(1));
    sync(orders).counted(deleted(1));
  }

  @Test
  void keylessTableIsReadWhole() {
    source().execute("create table t as select generate_series(1, 3) as n");
    Pipeline t = pipeline("t").option("capture", "xmin");
    sync(t).counted(inserted(3));
    source().execute("delete from t where n = 1");

    check(t).waits(pending(1));
    sync(t).counted(unchanged(2), deleted(1)).warned("no key");
  }

  @Test
  void relationsWithoutTheirOwnXminAreRefused() {
    givenOrders();
    source()
        .execute(
            "create view recent as select * from orders",
            "create foreign data wrapper nowhere",
            "create server elsewhere foreign data wrapper nowhere",
            "create foreign table remote () inherits (orders) server elsewhere");

    sync(pipeline("recent").option("capture", "xmin")).failed("needs a table");
    sync(pipeline("remote").option("capture", "xmin")).failed("foreign");
    sync(pipeline("orders").option("capture", "xmin")).failed("foreign");
  }

  @Test
  void roleNeedsOnlySelect() {
    PostgresServer server = PostgresServer.shared();
    server.createRole("xmin_reader");
    Pipeline orders =
        givenOrders()
            .from(((PostgresDatabase) source()).urlAs("xmin_reader", server.password()))
            .option("capture", "xmin")
            .option("deletes", "true");
    source()
        .execute(
            "grant select (id, customer_id, status, created_at, modified_at) on orders to xmin_reader");
    sync(orders).failed("GRANT SELECT (xmin, ctid)");

    source().execute(orders.captureSetupSql().toArray(String[]::new));
    sync(orders).counted(inserted(3));
    pay(41);
    source().execute("delete from orders where id = 42");
    sync(orders).counted(updated(1), deleted(1)).didNotWarn();
  }

  @Test
  void sourceMayBeTheDestinationsOwnDatabase() {
    Pipeline copy =
        givenOrders()
            .from(source().url())
            .option("destination", source().url())
            .option("destination_table", "copy")
            .option("capture", "xmin")
            .option("deletes", "true");
    sync(copy).counted(inserted(3));
    pay(41);
    source().execute("delete from orders where id = 42");

    sync(copy).counted(updated(1), deleted(1));
  }

  @Test
  @InFullRun
  void standbyServesAndACopyThatMayReuseIdsIsReadWhole() throws IOException {
    PostgresServer primary = PostgresServer.startAnother();
    List<PostgresServer> servers = new ArrayList<>(List.of(primary));
    try {
      PostgresDatabase database = TestDatabase.postgres(primary);
      database.execute(
          "create table t (id int primary key, n int)", "insert into t values (1, 0), (2, 0)");
      Pipeline t = pipeline("t").from(database.url()).option("capture", "xmin");
      sync(t).counted(inserted(2));
      database.execute("update t set n = 1 where id = 1");
      servers.add(primary.startPausedStandby());
      sync(t.from(database.on(servers.get(1)).url())).counted(updated(1)).didNotWarn();

      // The position passes the backup without a row being written, so no guard refuses the backup.
      servers.add(primary.startBackup());
      database.execute("update t set n = n where id = 1", "update t set n = n where id = 1");
      sync(t).counted(unchanged(1));
      PostgresDatabase restored = database.on(servers.get(2));
      restored.execute(
          "update t set n = 2 where id = 2",
          "create table a ()",
          "create table b ()",
          "create table c ()");
      sync(t.from(restored.url())).counted(updated(1), unchanged(1)).warned("restored");
    } finally {
      servers.forEach(PostgresServer::stopAndRemove);
    }
  }
}
