package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Options that are safe alone, and could lose rows together. */
interface CombinedOptionsContract extends Scenario {
  private Pipeline givenOrderLines() {
    source()
        .execute(
            "create table lines (order_id integer, line integer, modified_at timestamp)",
            "insert into lines values (1, 1, '2025-01-01'), (1, 2, '2025-03-01')");
    return pipeline("lines")
        .option("strategy", "delete+insert")
        .option("replace_groups", "true")
        .option("key", "order_id")
        .option("cursor", "modified_at");
  }

  @Test
  default void scopedReplaceLeavesTheUsualRunAsItWas() {
    Pipeline orders = givenSyncedOrders();
    sync(orders.option("strategy", "replace").option("cursor").option("scope", "id = 42"))
        .counted(unchanged(1));
    source().execute("delete from orders where id = 41");

    sync(orders).usedStrategy("merge").counted(unchanged(1)).didNotWarn();

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void wrongKeyThatRepeatsOnlyBehindTheCursorIsRefused() {
    Pipeline orders = givenOrders().option("cursor", "modified_at").option("key", "customer_id");
    source().execute("delete from orders where id = 42");
    sync(orders).counted(inserted(2));
    source().execute("insert into orders values (44, 7001, 'new', null, '2025-05-20 08:00:00')");

    sync(orders).failed("customer_id=7001");

    assertOrders("41|paid", "43|shipped");
  }

  @Test
  default void queryThatBoundsItselfStillReplacesWholeGroups() {
    Pipeline lines =
        givenOrderLines()
            .option(
                "query",
                source()
                    .spell("select * from lines where :cursor is null or modified_at >= :cursor"));
    sync(lines).counted(inserted(2));

    sync(lines).counted(unchanged(2));

    assertEqualToSource("lines");
  }

  @Test
  default void predicatesNeverHidePartOfAGroup() {
    Pipeline lines =
        givenOrderLines().option("incremental_predicates", "target.modified_at > '2025-02-01'");
    sync(lines).counted(inserted(2));

    sync(lines).counted(unchanged(2));

    assertEqualToSource("lines");
  }

  @Test
  @EveryBuild
  default void markerFindsItsRowOutsideThePredicates() {
    Pipeline orders =
        givenOrders()
            .option("cursor", "modified_at")
            .option("delete_when", "status = 'void'")
            .option("incremental_predicates", "target.id >= 42");
    sync(orders).counted(inserted(3));
    changeOrder(41, "void", "2025-05-20 08:00:00");

    sync(orders).counted(skipped(1), deleted(1), unchanged(1));

    assertOrders("42|pending", "43|shipped");
  }

  @Test
  default void textVersionsThatAreNumbersSortAsNumbers() {
    source()
        .execute(
            "create table notes (id integer, v varchar(9))",
            "insert into notes values (1, '9'), (2, '9'), (2, '10')");
    Pipeline notes = pipeline("notes").option("key", "id").option("version", "v");
    sync(notes).counted(inserted(2), skipped(1));
    refill("notes", "(1, '10'), (2, '9')");

    sync(notes).counted(updated(1), skipped(1));

    assertRows("select * from notes", "1|10", "2|10");
  }

  @Test
  default void tableIsNeverItsOwnSource() {
    destination()
        .execute("create table own (id integer primary key)", "insert into own values (1), (2)");
    String url = destination().url();

    sync(toDestination()
            .from(url)
            .tables("own")
            .option("strategy", "replace")
            .option("where", "id = 1"))
        .failed("source", "destination_table");

    assertRows("select id from own", "1", "2");
  }

  @Test
  default void wildcardInOneDatabaseDoesNotCopyItsCopies() {
    destination().execute("create table own (id integer primary key)");
    String url = destination().url();
    Pipeline copies =
        toDestination().from(url).tables("*").option("destination_table", "{table}_copy");
    sync(copies).succeeded();

    sync(copies).succeeded();

    assertTables("own", "own_copy");
  }

  @Test
  default void tableWaitsForAWildcardThatMatchedNothing() {
    givenOrders();

    List<SyncResult> results = pipeline("dim_*", "orders").option("after", "dim_*").sync().tables();

    Outcome.of(results.get(0)).failed("orders", "dim_*");
    assertTables();
  }

  @Test
  default void historyStaysGuardedAfterTheTableWasRestored() {
    Pipeline orders = givenOrders();
    sync(orders.option("strategy", "scd2")).counted(inserted(3));
    destination()
        .execute(
            "create table copy as select * from orders",
            "drop table orders",
            "alter table copy rename to orders");

    sync(orders.option("strategy", "replace")).failed("scd2");

    assertRows("select count(*) from orders", "3");
  }

  @Test
  default void rollbackIsNoticedByValuesWhenThereIsNoCursor() {
    Pipeline orders = givenOrders().option("strategy", "merge");
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-18 12:00:00");
    sync(orders).counted(updated(1), unchanged(2));
    destination().execute("update orders set status = 'pending' where id = 42");

    sync(orders).warned("rolled back").counted(updated(1), unchanged(2));
  }
}
