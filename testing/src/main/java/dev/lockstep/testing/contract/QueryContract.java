package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** A SQL query as the source, in the source's database or in the destination's own. */
interface QueryContract extends Scenario {
  private Pipeline queried(String table, String query) {
    return pipeline(table).option("query", source().spell(query)).option("key", "id");
  }

  private Pipeline inDestination(String table, String query) {
    return toDestination().tables(table).option("query", query);
  }

  @Test
  default void cursorFilterWrapsAQuery() {
    givenOrders();
    Pipeline loud =
        queried("loud", "select id, upper(status) as status, modified_at as changed_at from orders")
            .option("cursor", "changed_at");
    sync(loud).counted(inserted(3)).savedCursor("2025-05-19T14:00:00");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(loud).counted(updated(1), unchanged(1)).savedCursor("2025-05-20T08:00:00");

    assertRows("select id, status from loud", "41|PAID", "42|PAID", "43|SHIPPED");
  }

  @Test
  default void cursorParameterIsNullAtFirstAndThenTheLowerBound() {
    givenOrders();
    Pipeline bounds =
        queried(
                "bounds",
                """
                select id, modified_at, cast(:cursor as timestamp) as bound from orders
                where :cursor is null or modified_at >= :cursor or id = 41
                """)
            .option("cursor", "modified_at");

    sync(bounds).counted(inserted(3));
    sync(bounds).counted(updated(2));

    assertRows(
        "select id, bound from bounds",
        "41|2025-05-19 13:00:00",
        "42|NULL",
        "43|2025-05-19 13:00:00");
  }

  @Test
  default void textThatOnlyLooksLikeTheCursorParameterIsLeftAlone() {
    givenOrders();
    Pipeline labels =
        queried(
                "labels",
                "select id::bigint as id, ':cursor?' as label, modified_at from orders -- :cursor")
            .option("cursor", "modified_at");

    sync(labels).counted(inserted(3));
    sync(labels).counted(unchanged(1));

    assertRows("select distinct label from labels", ":cursor?");
  }

  @Test
  default void changedQueryComparesEverything() {
    givenOrders();
    Pipeline copy =
        queried("orders", "select id, status, modified_at from orders")
            .option("cursor", "modified_at");
    sync(copy).counted(inserted(3));

    sync(copy.option("query", "select id, upper(status) as status, modified_at from orders"))
        .counted(updated(3))
        .warned();

    assertOrders("41|PAID", "42|PENDING", "43|SHIPPED");
  }

  @Test
  default void brokenQueryFailsWithTheEnginesReason() {
    givenOrders();

    sync(queried("broken", "select id, no_such from orders")).failed("no_such");

    assertTables();
  }

  @Test
  default void queryWithNoSourceIsAnIncrementalModelInTheDestination() {
    Pipeline orders = givenSyncedOrders();
    Pipeline customers =
        inDestination(
                "customers",
                """
                select customer_id, count(*) as placed, max(modified_at) as modified_at
                from orders
                where customer_id in (
                  select customer_id from orders where :cursor is null or modified_at >= :cursor)
                group by customer_id
                """)
            .option("key", "customer_id")
            .option("cursor", "modified_at");
    sync(customers).counted(inserted(2)).savedCursor("2025-05-19T14:00:00");
    sync(customers).counted(unchanged(1));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).succeeded();

    sync(customers)
        .counted(inserted(1), updated(1), unchanged(1))
        .savedCursor("2025-05-20T09:00:00");

    assertRows(
        "select * from customers",
        "7001|2|2025-05-20 08:00:00",
        "7002|1|2025-05-19 14:00:00",
        "7003|1|2025-05-20 09:00:00");
  }

  @Test
  default void queryInTheDestinationCanReplaceATable() {
    destination().execute("create table raw (n integer)", "insert into raw values (1), (2)");
    Pipeline doubled = inDestination("doubled", "select n * 2 as n from raw");
    sync(doubled).usedStrategy("replace").counted(inserted(2));
    destination().execute("update raw set n = 3 where n = 1");

    sync(doubled).counted(inserted(1), unchanged(1), deleted(1));

    assertRows("select n from doubled", "4", "6");
  }
}
