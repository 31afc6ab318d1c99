package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.beforeApplying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that fails, or meets another, changes nothing. */
interface FailureContract extends Scenario {
  @Test
  @EveryBuild
  default void missingSourceTableIsNamedAndDeletesNothing() {
    Pipeline orders = givenOrders().option("allow_shrink", "true");
    sync(orders).counted(inserted(3));
    source().execute("drop table orders");

    sync(orders).failed("orders");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key", "cursor", "version", "columns", "merge_exclude_columns", "where"})
  default void missingColumnIsNamed(String option) {
    sync(givenOrders().option("strategy", "merge").option(option, "no_such")).failed("no_such");

    assertTables();
  }

  @Test
  @EveryBuild
  default void readThatFailsHalfwayChangesNothing() {
    source()
        .execute(
            """
            create table raw as
            select i as id, cast(i as varchar) as amount from generate_series(1, 5000) as series(i)
            """);
    Pipeline parsed =
        pipeline("parsed")
            .option(
                "query", source().spell("select id, cast(amount as integer) as amount from raw"))
            .option("allow_shrink", "true");
    sync(parsed).counted(inserted(5000));
    source().execute("update raw set amount = case when id = 4500 then 'oops' else '0' end");

    sync(parsed).failed("oops");

    assertRows("select count(*), min(amount) from parsed", "5000|1");
  }

  @Test
  default void batchThatFailsOnOneValueArrivesWholeOnceMended() {
    source()
        .execute(
            "create table stock (id integer primary key, units varchar(9), revision integer)",
            "insert into stock values (1, '5', 1), (2, '6', 2)");
    destination()
        .execute("create table stock (id integer primary key, units integer, revision integer)");
    Pipeline stock = pipeline("stock").option("cursor", "revision");
    sync(stock).counted(inserted(2));
    refill("stock", "(1, '4', 3), (2, '6', 2), (3, 'seven', 4), (4, '8', 5)");

    sync(stock).failed("units");
    assertRows("select id, units from stock", "1|5", "2|6");
    assertThat(statusOf(stock).cursor()).isEqualTo("2");

    source().execute("update stock set units = '7' where id = 3");
    sync(stock).counted(inserted(2), updated(1), unchanged(1));
    assertEqualToSource("stock");
  }

  @Test
  default void runInterruptedBeforeItsCommitLeavesRowsCursorAndLockAsTheyWere() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-21 08:00:00");

    sync(beforeApplying(orders, Steps.INTERRUPT)).failed();
    assertOrders("41|paid", "42|pending", "43|shipped");

    sync(orders).counted(inserted(1), updated(1), unchanged(1));
    assertEqualToSource("orders");
  }

  @Test
  default void overlappingRunIsLockedOutOrWinsAndTheNewKeyLoadsOnce() {
    destination().execute("create table orders (id integer, status varchar(20))");
    Pipeline orders = givenOrders().option("key", "id").option("columns", "id", "status");
    sync(orders).counted(inserted(3));
    addOrder(44, "2025-05-20 09:00:00");
    List<Outcome> overlapping = new ArrayList<>();
    Runnable secondRun =
        () -> overlapping.add(CompletableFuture.supplyAsync(() -> sync(orders)).join());

    Outcome first = sync(beforeApplying(orders, secondRun));

    assertThat(overlapping).hasSize(1);
    if (destination().hasLocks()) {
      first.counted(inserted(1), unchanged(3));
      overlapping.get(0).wasLocked();
    } else {
      overlapping.get(0).counted(inserted(1), unchanged(3));
      first.counted(unchanged(4));
    }
    sync(orders).counted(unchanged(4));
    assertOrders("41|paid", "42|pending", "43|shipped", "44|new");
  }
}
