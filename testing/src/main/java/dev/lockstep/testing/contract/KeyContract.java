package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys are exact tuples, and one that does not identify a row is refused. */
@EveryBuild
interface KeyContract extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert"})
  default void repeatedKeyIsRefusedAndNoOrderIsLost(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    changeOrder(43, "returned", "2025-05-20 08:00:00");

    sync(orders.option("key", "customer_id")).failed("customer_id", "7001");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace", "append", "scd2"})
  default void repeatedKeyInAFirstLoadLeavesNoTable(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);

    sync(orders.option("key", "customer_id")).failed("customer_id", "7001");

    assertTables();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert"})
  default void keyThatMatchesSeveralDestinationRowsIsRefused(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");

    sync(orders.option("key", "customer_id")).failed("customer_id", "7001");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "scd2"})
  default void strategyThatNeedsAKeyIsRefusedWithoutOne(String strategy) {
    source().execute("create table notes (body varchar(20))", "insert into notes values ('a')");

    sync(pipeline("notes").option("strategy", strategy)).failed("key");

    assertTables();
  }

  @Test
  default void compositeKeysAreTuplesNotJoinedText() {
    source()
        .execute(
            "create table pairs (a integer, b integer, x varchar(9), y varchar(9), n integer)",
            """
            insert into pairs values
              (2, 34, 'k', 'k', 0), (1, 1, 'x-y', 'z', 0), (1, 1, 'x', 'y-z', 0)
            """);
    Pipeline pairs = pipeline("pairs").option("key", "a", "b", "x", "y");
    sync(pairs).counted(inserted(3));
    source()
        .execute(
            "insert into pairs values (23, 4, 'k', 'k', 0)",
            "update pairs set n = 1 where x = 'x-y'");

    sync(pairs).counted(inserted(1), updated(1), unchanged(2));

    assertEqualToSource("pairs");
    assertThat(destination().primaryKey("pairs")).containsExactly("a", "b", "x", "y");
  }

  @Test
  default void compositeKeyOfEveryColumnComesFromTheSource() {
    source()
        .execute(
            "create table tags (item integer, tag varchar(9), primary key (tag, item))",
            "insert into tags values (1, 'red'), (1, 'big')");
    Pipeline tags = pipeline("tags").option("strategy", "merge");
    sync(tags).counted(inserted(2));
    source().execute("insert into tags values (2, 'red')");

    sync(tags).counted(inserted(1), unchanged(2));

    assertEqualToSource("tags");
    assertThat(destination().primaryKey("tags")).containsExactly("tag", "item");
  }

  @Test
  default void nullKeyPartIsRefusedByName() {
    Pipeline orders = givenOrders().option("key", "id", "customer_id");
    source().execute("update orders set customer_id = null where id = 43");
    sync(orders).failed("customer_id", "null");
    assertTables();

    source().execute("update orders set customer_id = 7002 where id = 43");
    sync(orders).counted(inserted(3));
    source().execute("update orders set customer_id = null, status = 'void' where id = 42");
    sync(orders).failed("customer_id", "null");
    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void floatingPointKeyIsRefusedByName() {
    source()
        .execute(
            "create table samples (weight double precision, n integer)",
            "insert into samples values (0.5, 1)");

    sync(pipeline("samples").option("key", "weight")).failed("weight");

    assertTables();
  }

  @Test
  default void keysDifferByCaseAndTrailingSpace() {
    source()
        .execute(
            "create table codes (code varchar(9) primary key, n integer)",
            "insert into codes values ('abc', 1), ('', 2)");
    Pipeline codes = pipeline("codes");
    sync(codes).counted(inserted(2));
    refill("codes", "('ABC', 1), ('abc ', 1), ('', 2)");

    sync(codes).counted(inserted(2), unchanged(1), deleted(1));

    assertEqualToSource("codes");
  }
}
