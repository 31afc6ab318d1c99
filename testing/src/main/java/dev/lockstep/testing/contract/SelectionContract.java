package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** The options that choose a table's name, columns and rows. */
interface SelectionContract extends Scenario {
  @Test
  default void columnsChoosesWhatIsCopiedAndCompared() {
    Pipeline orders = givenOrders().option("columns", "id", "Status");
    sync(orders).counted(inserted(3));
    source().execute("update orders set customer_id = 1");

    sync(orders).counted(unchanged(3));

    assertThat(destination().columns("orders")).containsExactly("id", "status");
    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void excludeColumnsLeavesThemOut() {
    sync(givenOrders().option("exclude_columns", "customer_id", "created_at")).counted(inserted(3));

    assertThat(destination().columns("orders")).containsExactly("id", "status", "modified_at");
  }

  @Test
  default void sourceAndDestinationTablesMayBeNamedApart() {
    givenOrders();

    sync(pipeline("sales")
            .option("source_table", "orders")
            .option("destination_table", "raw_{table}"))
        .counted(inserted(3));

    assertTables("raw_sales");
    assertRows("select id from raw_sales", "41", "42", "43");
  }

  @Test
  @EveryBuild
  default void rowThatLeavesWhereIsDeletedByReplace() {
    Pipeline orders = givenOrders().option("where", "status <> 'shipped'");
    sync(orders).counted(inserted(2));
    changeOrder(41, "shipped", "2025-05-20 08:00:00");

    sync(orders).counted(unchanged(1), deleted(1));

    assertOrders("42|pending");
  }

  @Test
  default void whereWithOrDoesNotLoosenTheCursorFilter() {
    Pipeline orders =
        givenOrders().option("cursor", "modified_at").option("where", "id = 41 or id = 43");
    sync(orders).counted(inserted(2));
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(unchanged(1));

    assertOrders("41|paid", "43|shipped");
  }

  @Test
  default void scopeReloadsOldRowsAndLeavesTheCursor() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(41, "refunded", "2025-05-17 10:00:00");
    changeOrder(42, "paid", "2025-05-25 08:00:00");
    changeOrder(43, "returned", "2025-05-21 08:00:00");

    sync(orders.option("scope", "created_at < '2025-05-03'"))
        .counted(updated(2))
        .savedCursor("2025-05-19T14:00:00");
    assertOrders("41|refunded", "42|paid", "43|shipped");

    sync(orders).counted(updated(1), unchanged(1)).savedCursor("2025-05-25T08:00:00");
    assertEqualToSource("orders");
  }

  @Test
  @EveryBuild
  default void replaceDeletesOnlyWithinItsScope() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id in (41, 43)");

    sync(orders.option("scope", "customer_id = 7001")).counted(unchanged(1), deleted(1));

    assertOrders("42|pending", "43|shipped");
  }

  @Test
  default void rowThatMovedIntoTheScopeIsMatchedByKey() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source().execute("update orders set customer_id = 7002 where id = 42");

    sync(orders.option("scope", "customer_id = 7002")).counted(updated(1), unchanged(1));

    assertEqualToSource("orders");
  }

  @Test
  @EveryBuild
  default void keylessReplaceSwapsOnlyItsScope() {
    source()
        .execute(
            "create table totals (period integer, amount integer)",
            "insert into totals values (4, 10), (5, 20), (5, 21), (null, 30)");
    Pipeline totals = pipeline("totals");
    sync(totals).counted(inserted(4));
    refill("totals", "(4, 99), (5, 20), (5, 22)");

    sync(totals.option("scope", "period = 5")).counted(inserted(1), unchanged(1), deleted(1));

    assertRows("select * from totals", "4|10", "5|20", "5|22", "NULL|30");
  }
}
