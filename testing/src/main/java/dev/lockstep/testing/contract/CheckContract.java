package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.duplicates;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code check} finds every difference, and calls none a fault that the next sync will mend. */
interface CheckContract extends Scenario {
  @Test
  default void checkFindsAnOrphanThoughTheCountsAgree() {
    Pipeline orders = givenSyncedOrders();
    check(orders).passed().compared(3, 3).sampled();
    source().execute("delete from orders where id = 41");
    addOrder(44, "2025-05-20 09:00:00");

    check(orders)
        .failed(orphans(1), pending(1))
        .compared(3, 3)
        .sampled("orphan id=41", "pending missing id=44");

    assertOrders("41|paid", "42|pending", "43|shipped");
    assertThat(orders.pastChecks(5))
        .map(TableCheck::verdict)
        .containsExactly(TableCheck.Verdict.FAIL, TableCheck.Verdict.PASS);
    assertThat(statusOf(orders).lastCheck())
        .isNotNull()
        .satisfies(last -> new Checked(last).sampled("orphan id=41", "pending missing id=44"));
    assertThat(orders.history(5)).hasSize(1);
  }

  @Test
  default void changeBehindTheLookbackIsMissingOrStaleAndOneWithinItIsPending() {
    Pipeline orders = givenSyncedOrders();
    addOrder(44, "2025-05-19 12:59:59");
    addOrder(45, "2025-05-19 13:00:00");
    source()
        .execute(
            "update orders set status = null, customer_id = -7001 where id = 41",
            "update orders set status = 'paid', modified_at = null where id = 42");

    Checked found = check(orders).failed(missing(1), stale(1), pending(2));

    found.sampled(
        "missing id=44",
        "stale id=41 [customer_id, status]",
        "pending missing id=45",
        "pending stale id=42 [status, modified_at]");
    assertThat(found.result().staleColumns()).isEqualTo(Map.of("customer_id", 1L, "status", 1L));
    // Some sources would take a row that is only an hour old for a late commit, and bring it.
    source().execute("update orders set modified_at = '2025-01-01 00:00:00' where id = 44");
    sync(orders).succeeded();
    check(orders).failed(missing(1), stale(1));
  }

  @Test
  default void pendingChangesFailOnceTheLastSyncIsOlderThanMaxLag() {
    Pipeline orders = givenSyncedOrders();
    Pipeline impatient = orders.option("max_lag", "0s");
    check(impatient).passed();
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    check(orders).waits(pending(1));
    check(impatient).failed(pending(1)).warned("max_lag");
  }

  @Test
  default void allThatReplaceWillMendIsPendingUnlessItsGuardWillRefuse() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source()
        .execute(
            "delete from orders where id = 41", "update orders set status = 'paid' where id = 42");
    check(orders).waits(pending(2)).sampled("pending orphan id=41", "pending stale id=42 [status]");

    source().execute("delete from orders");
    check(orders).failed(orphans(3)).compared(0, 3);
  }

  @Test
  default void checkRespectsWhereColumnsAndWhatMergeLeavesAlone() {
    Pipeline orders =
        givenOrders()
            .option("cursor", "modified_at")
            .option("where", "customer_id = 7001")
            .option("exclude_columns", "customer_id", "modified_at")
            .option("merge_exclude_columns", "created_at")
            .option("update_when", "target.status <> 'paid'");
    source().execute("insert into orders values (44, 7001, 'new', null, '2025-05-19 09:00:00')");
    sync(orders).counted(inserted(3));
    source()
        .execute(
            "update orders set created_at = '2020-01-01'",
            "update orders set status = 'void' where id in (41, 43)");
    check(orders)
        .waits(skipped(3))
        .compared(3, 3)
        .leftOut(0, "customer_id", "modified_at")
        .sampled(
            "skipped stale id=41 [status, created_at]",
            "skipped stale id=42 [created_at]",
            "skipped stale id=44 [created_at]")
        .warned("update_when", "merge_exclude_columns");
    source()
        .execute(
            "update orders set customer_id = 7002 where id = 42",
            "update orders set status = 'paid' where id = 44");
    check(orders)
        .failed(orphans(1), pending(1), skipped(1))
        .sampled(
            "orphan id=42",
            "pending stale id=44 [status, created_at]",
            "skipped stale id=41 [status, created_at]");
  }

  @Test
  default void checkComparesTheNewestVersionAndObeysMarkers() {
    source()
        .execute(
            "create table events (id integer, revision integer, op varchar(1), amount integer)",
            "insert into events values (1, 1, 'U', 10), (1, 2, 'U', 11), (2, 3, 'U', 20), (2, 4, 'D', 20), (3, 5, 'U', 30), (4, 9, 'U', 40)");
    Pipeline events =
        pipeline("events")
            .option("key", "id")
            .option("version", "revision")
            .option("cursor", "revision")
            .option("delete_when", "op = 'D'")
            .option("exclude_columns", "op");
    sync(events).succeeded();
    check(events).passed().compared(3, 3);

    source().execute("delete from events where revision in (2, 4)");
    check(events)
        .waits(skipped(2))
        .sampled("skipped stale id=1 [revision, amount]", "skipped missing id=2");

    source()
        .execute("insert into events values (3, 6, 'D', 30), (1, 7, 'U', 12), (4, 10, 'D', 40)");
    check(events)
        .failed(orphans(1), stale(1), pending(1), skipped(1))
        .sampled(
            "skipped missing id=2",
            "orphan id=3",
            "stale id=1 [revision, amount]",
            "pending orphan id=4");
    repair(events).counted(updated(1), unchanged(0), skipped(6), deleted(2));
    assertRows("select * from events", "1|7|12");
    check(events).waits(skipped(1));
  }

  @Test
  default void scd2IsComparedByItsCurrentRowsAndHealedByClosingThem() {
    Pipeline orders = givenOrders().option("strategy", "scd2").option("cursor", "modified_at");
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    sync(orders).succeeded();
    check(orders).passed().compared(3, 3);
    source().execute("delete from orders where id = 41");

    heal(orders).passed(healed(1)).compared(2, 2);

    assertRows(
        "select id, status, case when valid_to is null then 'true' else 'false' end from orders",
        "41|paid|false",
        "42|pending|false",
        "42|paid|true",
        "43|shipped|true");
  }

  @Test
  default void keylessTablesCompareAsMultisets() {
    source()
        .execute(
            "create table visits (page varchar(9), seen integer)",
            "insert into visits values ('a', 1), ('a', 1), ('b', 2), (null, 2), ('c', 9)");
    Pipeline visits = pipeline("visits").option("strategy", "append").option("cursor", "seen");
    sync(visits).counted(inserted(5));
    check(visits).passed().compared(5, 5);
    refill("visits", "('a', 1), ('b', 2), ('b', 2), (null, 2), ('c', 9), ('c', 9)");

    check(visits)
        .failed(orphans(1), missing(1), pending(1))
        .sampled("orphan page=a seen=1", "missing page=b seen=2", "pending missing page=c seen=9");
    heal(visits).failed(missing(1), pending(1), healed(1));
    repair(visits).counted(inserted(2), unchanged(4));
    sync(visits).counted(unchanged(2));
    assertEqualToSource("visits");
  }

  @Test
  default void groupIsPendingAsAWhole() {
    source()
        .execute(
            "create table lines (order_id integer, item varchar(9), revision integer)",
            "insert into lines values (1, 'pen', 1), (1, 'ink', 1), (2, 'pad', 2), (2, 'box', 2), (3, 'nib', 5)");
    Pipeline lines =
        pipeline("lines")
            .option("strategy", "delete+insert")
            .option("key", "order_id")
            .option("replace_groups", "true")
            .option("cursor", "revision");
    sync(lines).counted(inserted(5));
    refill("lines", "(1, 'pen', 1), (2, 'pad', 2), (2, 'bag', 6), (3, 'nib', 5)");

    heal(lines).waits(pending(2), healed(1));

    assertRows("select item from lines", "pen", "pad", "box", "nib");
    sync(lines).succeeded();
    check(lines).passed();
  }

  @Test
  default void tableThatNoSyncWroteIsComparedWithNothingPending() {
    Pipeline orders = givenOrders().option("columns", "id", "status").option("key", "id");
    check(orders).failed(missing(3)).warned("no such table");
    destination()
        .execute(
            "create table orders (id bigint, status text)",
            "insert into orders values (41, 'paid'), (41, 'void'), (42, 'paid'), (45, 'new'), (45, 'new'), (null, 'new')");

    check(orders).failed(orphans(3), missing(1), stale(1), duplicates(1)).compared(3, 6);
    assertThat(destination().tables()).containsExactly("orders");

    repair(orders).counted(inserted(1), updated(1), unchanged(1), deleted(4));
    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void emptiedTableFailsThoughTheNextSyncWouldReloadIt() {
    Pipeline movements = givenMovements(5);
    sync(movements).counted(inserted(5));
    destination().execute("delete from movements");

    check(movements).failed(missing(5)).warned("emptied");
    repair(movements).counted(inserted(5));
    sync(movements).counted(unchanged(5)).didNotWarn();
  }

  @Test
  default void newColumnIsPendingAndDoesNotKeepAHealFromDeleting() {
    Pipeline orders = givenSyncedOrders();
    source()
        .execute(
            "alter table orders add column note varchar(9)",
            "update orders set note = 'gift' where id = 42",
            "delete from orders where id = 41");

    repair(orders).failed("note", "sync");
    heal(orders).waits(pending(1), healed(1)).sampled("pending stale id=42 [note]");
  }

  @Test
  default void rowsBeforeTheInitialValueAreNotMissing() {
    Pipeline orders =
        givenOrders().option("cursor", "modified_at").option("initial_value", "2025-05-18");
    sync(orders).counted(inserted(2));
    source().execute("update orders set modified_at = '2025-05-01' where id = 42");

    heal(orders).failed(stale(1));
  }

  @Test
  default void sourceOfChangesHasNoOrphans() {
    Pipeline orders = givenOrders().option("cursor", "modified_at").option("changes", "true");
    sync(orders).counted(inserted(3));
    source()
        .execute(
            "delete from orders where id = 41", "update orders set status = 'paid' where id = 42");

    heal(orders).failed(stale(1));
    repair(orders).counted(updated(1), unchanged(1));

    assertOrders("41|paid", "42|paid", "43|shipped");
  }
}
