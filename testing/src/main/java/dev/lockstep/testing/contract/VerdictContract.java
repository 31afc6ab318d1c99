package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import java.util.List;
import org.junit.jupiter.api.Test;

/** PASS means compared and equal. What a sync leaves alone, or a check leaves out, is named. */
interface VerdictContract extends Scenario {
  @Test
  default void editThatAppendLeavesAloneDoesNotPass() {
    Pipeline orders = givenOrders().option("strategy", "append").option("key", "id");
    sync(orders).counted(inserted(3));
    source().execute("update orders set status = 'void' where id = 42");

    check(orders)
        .waits(skipped(1))
        .sampled("skipped stale id=42 [status]")
        .warned("id=42", "append");
    assertThat(statusOf(orders).lastCheck())
        .satisfies(
            last -> new Checked(last).waits(skipped(1)).sampled("skipped stale id=42 [status]"));
    assertThat(repair(orders).succeeded().result().differences()).isEmpty();
    assertOrders("41|paid", "42|pending", "43|shipped");

    sync(orders.option("strategy", "merge")).succeeded();
    check(orders).passed();
  }

  @Test
  default void rowsThatAVersionKeepsOutDoNotPass() {
    source()
        .execute(
            "create table items (id integer primary key, n integer, v varchar(9))",
            "insert into items values (1, 5, 'a'), (2, 5, 'gone'), (3, 5, 'c'), (4, 5, 'gone')");
    Pipeline items =
        pipeline("items")
            .option("key", "id")
            .option("version", "n")
            .option("delete_when", "v = 'gone'");
    sync(items).succeeded();
    refill("items", "(1, 4, 'b'), (2, 4, 'back'), (3, 4, 'gone'), (4, 4, 'gone')");

    check(items)
        .waits(skipped(3))
        .sampled("skipped stale id=1 [n, v]", "skipped missing id=2", "skipped stale id=3 [n, v]")
        .warned("version");
  }

  @Test
  default void columnThatTheSourceLostWarnsUntilItIsExcluded() {
    Pipeline orders = givenOrders().option("key", "id");
    sync(orders).counted(inserted(3));
    source().execute("alter table orders drop column status");
    sync(orders).succeeded();

    check(orders).waits().leftOut(0, "status").warned("no longer has", "\"status\"");
    check(orders.option("exclude_columns", "status")).passed().leftOut(0, "status");
  }

  @Test
  default void newColumnThatIsIgnoredWarnsUntilItIsExcluded() {
    Pipeline orders = givenOrders().option("on_schema_change", "ignore");
    sync(orders).counted(inserted(3));
    source().execute("alter table orders add column note varchar(9)");

    check(orders).waits().leftOut(0, "note").warned("does not copy", "\"note\"");
    check(orders.option("exclude_columns", "note")).passed().leftOut(0, "note");
  }

  @Test
  default void scopeCountsTheRowsThatItLeavesOutAndMustCompareSome() {
    Pipeline orders = givenSyncedOrders();

    check(orders.option("scope", "id = 42")).passed().compared(1, 1).leftOut(2);
    check(orders.option("scope", "id = 99")).waits().leftOut(3).warned("nothing was compared");
  }

  @Test
  default void queryThatGivesNoRowsForANullCursorIsRefusedUnlessItHasAStart() {
    givenOrders();
    Pipeline recent =
        pipeline("recent")
            .option("key", "id")
            .option("cursor", "modified_at")
            .option("query", source().spell("select * from orders where modified_at >= :cursor"));

    sync(recent).failed(":cursor IS NULL");
    check(recent).erred(":cursor IS NULL");
    assertTables();

    Pipeline started = recent.option("initial_value", "2025-05-18");
    sync(started).counted(inserted(2));
    check(started).passed().compared(2, 2);
  }

  @Test
  default void editOfARowThatASourceOfChangesNoLongerHasFails() {
    Pipeline orders = givenOrders().option("cursor", "modified_at").option("changes", "true");
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");
    changeOrder(43, "paid", "2025-05-20 08:00:00");
    sync(orders).succeeded();
    check(orders).passed();

    destination().execute("update orders set status = 'x' where id in (41, 42)");
    repair(orders).succeeded().warned("still differs");
    check(orders).failed().warned("no longer holds");

    destination().execute("update orders set status = 'paid' where id = 41");
    check(orders).passed();
  }

  @Test
  default void wildcardListsASyncedTableThatTheSourceDropped() {
    givenMovements(2);
    givenOrders();
    assertThat(pipeline("*").sync().ok()).isTrue();
    sync(pipeline("orders").option("destination_table", "orders_copy")).succeeded();
    source().execute("drop table movements");

    List<TableCheck> checks = pipeline("*").heal().tables();

    assertThat(checks).map(TableCheck::table).containsExactly("orders", "movements");
    new Checked(checks.get(0)).passed();
    new Checked(checks.get(1)).erred("movements").warned("no longer has");
    assertRows("select id from movements", "1", "2");
  }
}
