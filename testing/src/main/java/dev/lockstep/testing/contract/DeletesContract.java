package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.rejected;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** With {@code deletes}, a sync by cursor also deletes the rows that the source no longer has. */
interface DeletesContract extends Scenario {
  /** Syncs a table {@code t} whose cursor is {@code seq}, and whose key is the other columns. */
  private Pipeline givenSyncedKeys(String columns, String rows, String... key) {
    source()
        .execute("create table t (" + columns + ", seq integer)", "insert into t values " + rows);
    Pipeline t = pipeline("t").option("key", key).option("cursor", "seq").option("deletes", "true");
    sync(t).succeeded();
    return t;
  }

  @Test
  @EveryBuild
  default void deleteIsPendingPlannedAndAppliedBesideOtherChanges() {
    Pipeline orders = givenSyncedOrders().option("deletes", "true");
    source().execute("delete from orders where id = 41");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 08:00:00");

    check(orders).waits(pending(3));
    Outcome.Count[] counts = {inserted(1), updated(1), unchanged(1), deleted(1)};
    plan(orders).outcome().counted(counts);
    sync(orders).counted(counts).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void lateRowDoesNotHideADeleteBesideIt() {
    // The last key makes the buckets so wide that all the others share one.
    Pipeline t = givenSyncedKeys("id bigint", "(-2, 1), (-1, 2), (5, 3), (4000000000000, 9)", "id");
    source().execute("delete from t where id = -1", "insert into t values (1, 2)");

    assertThat(sync(t).succeeded().result().deleted()).isOne();
    assertEqualToSource("t");
  }

  @Test
  default void extremeAndCompositeKeysAreFound() {
    Pipeline t =
        givenSyncedKeys(
            "a bigint, b integer",
            "(-9223372036854775807, -2147483647, 1), (9223372036854775807, 2147483647, 2), (7, 3, 3), (8, 3, 4), (9, 3, 5)",
            "a",
            "b");
    source().execute("delete from t where seq = 2", "update t set a = 6, seq = 6 where a = 7");

    sync(t).counted(inserted(1), unchanged(1), deleted(2));
    assertEqualToSource("t");
  }

  @Test
  default void respelledTextKeyLeavesNoOldRow() {
    Pipeline t =
        givenSyncedKeys("code varchar(9)", "('abc', 1), ('añ''o', 2), ('x', 3), ('y', 4)", "code");
    source()
        .execute("update t set code = 'ABC', seq = 5 where seq = 1", "delete from t where seq = 3");

    sync(t).counted(inserted(1), unchanged(1), deleted(2));
    sync(t).counted(unchanged(1));
    assertEqualToSource("t");
  }

  @Test
  default void scatteredDeletesAreAllFound() {
    Pipeline movements =
        givenMovements(1000).option("cursor", "modified_at").option("deletes", "true");
    sync(movements).counted(inserted(1000));
    source().execute("delete from movements where id % 3 = 0");

    sync(movements).counted(unchanged(1), deleted(333));
    assertEqualToSource("movements");
  }

  @Test
  default void onlyTheKeysNearADeleteAreRead() {
    Pipeline movements =
        givenMovements(1000).option("cursor", "modified_at").option("deletes", "true");
    // This key makes each range ten keys wide.
    source().execute("insert into movements values (163840, 0, '2022-01-01')");
    sync(movements).counted(inserted(1001));
    source().execute("delete from movements where id = 995");
    AtomicLong keys = new AtomicLong();

    sync(Steps.notingLastRead(movements, keys)).counted(unchanged(1), deleted(1));
    assertThat(keys).hasValue(9);
  }

  @Test
  default void rowThatLeavesWhereIsDeleted() {
    Pipeline orders =
        givenOrders()
            .option("cursor", "modified_at")
            .option("where", "status <> 'void'")
            .option("deletes", "true");
    sync(orders).counted(inserted(3));
    changeOrder(41, "void", "2025-05-20 08:00:00");

    sync(orders).counted(unchanged(1), deleted(1));
    assertOrders("42|pending", "43|shipped");
  }

  @Test
  default void rowBeforeTheInitialValueStaysWhileTheSourceHasIt() {
    Pipeline orders =
        givenSyncedOrders().option("initial_value", "2025-05-19").option("deletes", "true");
    source().execute("delete from orders where id = 42");

    sync(orders).counted(unchanged(1), deleted(1));
    fullRefresh(orders).counted(unchanged(1));
    assertOrders("41|paid", "43|shipped");
  }

  @Test
  default void quarantinedRowNeitherGoesNorHidesADelete() {
    source().execute("create table t (id integer, n varchar(9), seq integer)");
    refill("t", "(1, '1', 1), (2, '2', 2), (4, '4', 3), (900000, '5', 4)");
    Pipeline t =
        pipeline("t")
            .option("key", "id")
            .option("cursor", "seq")
            .option("types", "n=integer")
            .option("on_bad_value", "quarantine")
            .option("deletes", "true");
    sync(t).counted(inserted(4));
    refill("t", "(1, 'x', 5), (3, 'x', 6), (4, '4', 3), (900000, '5', 4)");

    sync(t).counted(unchanged(1), rejected(2), deleted(1));
    assertRows("select id, n from t", "1|1", "4|4", "900000|5");
  }

  @Test
  default void groupThatLostARowIsReadAgain() {
    source().execute("create table t (doc integer, item integer, seq integer)");
    refill("t", "(1, 1, 1), (1, 2, 2), (2, 1, 3), (3, 1, 4), (3, 2, 5), (4, 1, 6)");
    Pipeline t =
        pipeline("t")
            .option("strategy", "delete+insert")
            .option("replace_groups", "true")
            .option("key", "doc")
            .option("cursor", "seq")
            .option("deletes", "true");
    sync(t).counted(inserted(6));
    source().execute("delete from t where seq in (2, 3)");

    assertThat(sync(t).succeeded().result().deleted()).isEqualTo(2);
    assertEqualToSource("t");
  }

  @Test
  default void scd2ClosesADeletedRowOnce() {
    Pipeline orders =
        givenOrders()
            .option("strategy", "scd2")
            .option("cursor", "modified_at")
            .option("deletes", "true");
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");

    sync(orders).counted(unchanged(1), deleted(1));
    sync(orders).counted(unchanged(1));
    assertRows("select id from orders where valid_to is not null", "41");
  }

  @Test
  default void losingMostOfTheTableNeedsPermission() {
    Pipeline movements =
        givenMovements(100).option("cursor", "modified_at").option("deletes", "true");
    sync(movements).counted(inserted(100));
    source().execute("delete from movements where id <= 60");

    check(movements).failed(orphans(60));
    sync(movements).failed("60", "100 rows", "allow_shrink");
    source().execute("delete from movements");
    sync(movements).failed("allow_shrink");
    assertRows("select count(*) from movements", "100");
    sync(movements.option("allow_shrink", "true")).counted(deleted(100));
  }

  @Test
  default void completeReadWithDeletesRemovesAbsentRows() {
    Pipeline orders = givenSyncedOrders().option("deletes", "true");
    source().execute("delete from orders where id = 41");

    fullRefresh(orders).counted(unchanged(2), deleted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void deletesIsRefusedWhereAbsenceProvesNothing() {
    Pipeline orders = givenSyncedOrders().option("deletes", "true");
    source()
        .execute("delete from orders where id = 41", "create table others as select * from orders");

    sync(orders.option("changes", "true")).failed("deletes", "only changes");
    sync(orders.option("source_table", "others").option("key", "id"))
        .failed("different source table");
    sync(orders.option("source_table", "others").option("destination_table", "keyless"))
        .failed("needs a key");
    sync(orders
            .option("query", "select * from orders where modified_at >= :cursor")
            .option("key", "id")
            .option("initial_value", "2025-05-19"))
        .failed("deletes", ":cursor IS NULL");
    assertWrongUsage(() -> orders.option("strategy", "append").sync(), "deletes", "append");
    assertRows("select count(*) from orders", "3");
  }
}
