package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.beforeApplying;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.CaptureStatus;
import dev.lockstep.Pipeline;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of change in the source's log reaches the table, under each strategy. */
interface LoggedChangesContract extends CaptureScenario {
  @Test
  @EveryBuild
  default void insertsUpdatesKeyChangesAndDeletesArrive() {
    Pipeline orders = captured(givenOrders());
    addOrder(40, "2025-05-01 00:00:00");
    sync(orders).counted(inserted(4));
    addOrder(44, "2020-01-01 00:00:00");
    setStatus(41, "refunded");
    source().execute("update orders set id = 52 where id = 42");
    deleteOrder(43);

    sync(orders).counted(inserted(2), updated(1), deleted(2)).didNotWarn();

    assertEqualToSource("orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert"})
  default void onlyTheLastStateOfAKeyIsWritten(String strategy) {
    Pipeline orders = captured(givenOrders()).option("strategy", strategy);
    sync(orders).counted(inserted(3));
    addOrder(44, "2025-05-20 09:00:00");
    deleteOrder(44);
    setStatus(41, "void");
    setStatus(41, "paid");
    source()
        .execute(
            "update orders set id = 0 where id = 42",
            "update orders set id = 42 where id = 43",
            "update orders set id = 43 where id = 0");

    sync(orders).counted(updated(2), unchanged(1));
    assertOrders("41|paid", "42|shipped", "43|pending");

    deleteOrder(41);
    sync(orders).counted(deleted(1));
    addOrder(41, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void compositeKeyMatchesAsAWhole() {
    source()
        .execute(
            "create table stock (day date, shop varchar(9), item bigint, units integer, primary key (shop, item, day))",
            """
            insert into stock values
              ('2025-01-01', 'a', 1, 1), ('2025-01-01', 'a', 2, 2), ('2025-01-01', 'b', 1, 3),
              ('2025-01-01', 'b', 2, 4), ('2025-01-02', 'a', 1, 5)""");
    Pipeline stock = captured(pipeline("stock"));
    sync(stock).counted(inserted(5));
    source()
        .execute(
            "delete from stock where units = 1",
            "update stock set units = 40 where units = 4",
            "update stock set item = 9007199254740993, day = '1999-12-31' where units = 5");

    sync(stock).counted(inserted(1), updated(1), deleted(2)).didNotWarn();

    assertEqualToSource("stock");
  }

  /** MariaDB's default collation calls {@code abc}, {@code ABC} and {@code abc␣} one key. */
  @Test
  default void textKeyMatchesExactly() {
    source()
        .execute(
            "create table tags (name varchar(20), uses integer, primary key (name))",
            """
            insert into tags values
              ('abc', 1), ('pad', 2), ('', 3), ('it''s "a\\b", {c}', 4), ('NULL', 5), ('ñ😀', 6), ('%', 7), ('kept', 8)""");
    Pipeline tags = captured(pipeline("tags"));
    sync(tags).counted(inserted(8));
    source()
        .execute(
            "update tags set name = 'ABC' where uses = 1",
            "update tags set name = 'pad ' where uses = 2",
            "update tags set uses = uses + 10 where uses between 3 and 7");

    sync(tags).counted(inserted(2), updated(5), deleted(2)).didNotWarn();
    assertEqualToSource("tags");

    source().execute("delete from tags where uses > 10");
    sync(tags).counted(deleted(5));
    assertEqualToSource("tags");
  }

  @Test
  default void changedGroupIsReplacedWholeAndAnEmptiedOneGoes() {
    source()
        .execute(
            "create table parts (kit integer, place integer, units integer, primary key (kit, place))",
            "insert into parts values (1, 1, 5), (1, 2, 6), (2, 1, 7), (2, 2, 8), (3, 1, 9), (4, 1, 1)");
    Pipeline parts =
        captured(pipeline("parts"))
            .option("strategy", "delete+insert")
            .option("key", "kit")
            .option("replace_groups", "true");
    sync(parts).counted(inserted(6));
    source()
        .execute(
            "delete from parts where kit = 2 or units = 5",
            "update parts set kit = 5 where kit = 3");

    check(parts).waits(pending(5));
    sync(parts).counted(inserted(1), unchanged(1), deleted(4)).didNotWarn();

    assertEqualToSource("parts");
  }

  @Test
  default void historyClosesDeletedAndMovedKeys() {
    Pipeline orders = captured(givenOrders()).option("strategy", "scd2");
    sync(orders).counted(inserted(3));
    setStatus(41, "unseen");
    setStatus(41, "refunded");
    source().execute("update orders set id = 52 where id = 42");
    deleteOrder(43);
    sync(orders).counted(inserted(1), updated(1), deleted(2));
    addOrder(42, "2025-05-20 09:00:00");
    addOrder(43, "2025-05-20 09:00:00");
    deleteOrder(43);

    sync(orders).counted(inserted(1)).didNotWarn();

    assertRows(
        "select id, status from orders where valid_to is null",
        "41|refunded",
        "42|new",
        "52|pending");
    assertRows(
        "select id, status from orders where valid_to is not null",
        "41|paid",
        "42|pending",
        "43|shipped");
    check(orders).passed();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2"})
  default void loggedDeletesMayEmptyTheTable(String strategy) {
    Pipeline orders = captured(givenOrders()).option("strategy", strategy);
    String current =
        "select id from orders" + (strategy.equals("scd2") ? " where valid_to is null" : "");
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id > 0");

    check(orders).waits(pending(3));
    sync(orders).counted(deleted(3)).didNotWarn();
    assertRows(current);
    sync(orders).counted().didNotWarn();

    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(1)).didNotWarn();
    assertRows(current, "44");
  }

  @Test
  default void truncateNeedsAllowShrink() {
    Pipeline orders = givenCapturedOrders();
    source().execute("truncate table orders");

    sync(orders).failed("allow_shrink");
    sync(orders).failed("allow_shrink");
    check(orders).failed(orphans(3));
    assertOrders("41|paid", "42|pending", "43|shipped");

    sync(orders.option("allow_shrink", "true")).counted(deleted(3)).warned("whole table");
    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(1)).didNotWarn();
    assertOrders("44|new");
  }

  @Test
  default void addedAndWidenedColumnsArriveWithTheChangesAroundThem() {
    Pipeline orders = givenCapturedOrders();
    deleteOrder(43);
    source()
        .execute(
            "alter table orders add column priority integer default 5",
            "update orders set priority = 1 where id = 41");
    sync(orders).succeeded();
    assertRows("select id, priority from orders", "41|1", "42|5");

    setStatus(42, "paid");
    source()
        .execute(
            "alter table orders alter column customer_id type bigint",
            "update orders set customer_id = 5000000000 where id = 41");
    sync(orders).counted(updated(2));
    assertEqualToSource("orders");

    deleteOrder(41);
    sync(orders).counted(deleted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void changeDuringASyncArrivesWithTheNext() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "first");
    Runnable change =
        () -> {
          setStatus(41, "second");
          deleteOrder(42);
        };

    sync(beforeApplying(orders, change)).counted(updated(1));
    assertOrders("41|first", "42|pending", "43|shipped");

    sync(orders).counted(updated(1), deleted(1));
    assertEqualToSource("orders");
  }

  @Test
  default void idleRunWritesNoVersionOfTheTable() {
    Pipeline orders = givenCapturedOrders();
    deleteOrder(41);
    sync(orders).counted(deleted(1));
    String position = requireNonNull(statusOf(orders).capture()).position();
    List<String> files = destination().filesOf("orders");
    source().execute("create table other (id integer)", "insert into other values (1)");

    sync(orders).counted().didNotWarn();

    assertThat(statusOf(orders).capture()).extracting(CaptureStatus::position).isEqualTo(position);
    assertThat(destination().filesOf("orders")).isEqualTo(files);
  }
}
