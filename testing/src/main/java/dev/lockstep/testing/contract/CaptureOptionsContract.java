package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.rejected;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.Hmac;
import org.junit.jupiter.api.Test;

/** The options that choose, convert and order rows mean the same under change capture. */
interface CaptureOptionsContract extends CaptureScenario {
  @Test
  default void rowsEnterAndLeaveTheFilter() {
    Pipeline orders = captured(givenOrders()).option("where", "status <> 'pending'");
    sync(orders).counted(inserted(2));
    setStatus(41, "pending");
    setStatus(42, "paid");

    check(orders).waits(pending(2));
    sync(orders).counted(inserted(1), deleted(1)).didNotWarn();
    assertOrders("42|paid", "43|shipped");

    deleteOrder(41);
    sync(orders).counted();
    sync(orders.option("where", "id < 43")).counted(unchanged(1), deleted(1)).warned("where");
    assertOrders("42|paid");
  }

  @Test
  default void changeToAColumnThatIsLeftOutWritesNothing() {
    Pipeline orders = captured(givenOrders()).option("columns", "id", "status");
    sync(orders).counted(inserted(3));
    source().execute("update orders set customer_id = 1 where id = 41");
    setStatus(42, "paid");

    sync(orders).counted(updated(1), unchanged(1));

    assertRows("select * from orders", "41|paid", "42|paid", "43|shipped");
  }

  @Test
  default void renamedAndRetypedKeyFindsItsStoredRow() {
    source()
        .execute(
            "create table codes (\"CodeId\" varchar(9) primary key, units varchar(9))",
            "insert into codes values ('7', '1.25'), ('8', '2.25'), ('9', '3.25')");
    Pipeline codes =
        captured(pipeline("codes"))
            .option("naming", "snake_case")
            .option("types", "CodeId=integer", "units=decimal(6,2)");
    sync(codes).counted(inserted(3));
    source()
        .execute(
            "delete from codes where units = '1.25'",
            "update codes set \"CodeId\" = '10', units = '2.75' where units = '2.25'",
            "insert into codes values ('passing', '1'), ('09', '1')",
            "delete from codes where units = '1'");

    sync(codes).counted(inserted(1), deleted(2)).didNotWarn();

    assertRows("select code_id, units from codes", "10|2.75", "9|3.25");
  }

  @Test
  default void versionHoldsBackAnOlderRowButNoDelete() {
    Pipeline orders = captured(givenOrders()).option("version", "modified_at");
    sync(orders).counted(inserted(3));
    changeOrder(41, "older", "2025-01-01 00:00:00");
    changeOrder(42, "newer", "2025-06-01 00:00:00");
    deleteOrder(43);

    sync(orders).counted(updated(1), skipped(1), deleted(1));
    assertOrders("41|paid", "42|newer");

    addOrder(43, "2020-01-01 00:00:00");
    sync(orders).counted(inserted(1));
    assertOrders("41|paid", "42|newer", "43|new");
  }

  @Test
  default void markersAndLoggedDeletesMix() {
    Pipeline orders = captured(givenOrders()).option("delete_when", "status = 'void'");
    sync(orders).counted(inserted(3));
    setStatus(41, "void");
    deleteOrder(42);

    sync(orders).counted(skipped(1), deleted(2));
    assertOrders("43|shipped");

    setStatus(41, "paid");
    sync(orders).counted(inserted(1));
    assertEqualToSource("orders");
  }

  @Test
  default void badValueHoldsThePositionOrIsQuarantinedAndDeletesNothing() {
    source()
        .execute(
            "create table stock (id integer primary key, units varchar(12))",
            "insert into stock values (1, '1.25'), (2, '2.25'), (3, '3.25'), (4, '4.25')");
    Pipeline stock = captured(pipeline("stock")).option("types", "units=decimal(6,2)");
    sync(stock).counted(inserted(4));
    source()
        .execute("update stock set units = 'seven' where id = 1", "delete from stock where id = 4");
    sync(stock).failed("units", "id=1");
    source().execute("update stock set units = '1.75' where id = 1");
    sync(stock).counted(updated(1), deleted(1));

    Pipeline keeping = stock.option("on_bad_value", "quarantine");
    sync(keeping).succeeded();
    source()
        .execute("update stock set units = 'seven' where id = 2", "delete from stock where id = 3");
    sync(keeping).counted(rejected(1), deleted(1)).warned("stock_quarantine");
    assertRows("select id, units from stock", "1|1.75", "2|2.25");
    assertRows("select id from stock_quarantine", "2");
    check(keeping).failed(stale(1));

    source().execute("update stock set units = '2.75' where id = 2");
    sync(keeping).counted(updated(1));
    assertRows("select id, units from stock", "1|1.75", "2|2.75");
  }

  @Test
  default void scopedRunKeepsThePosition() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    deleteOrder(43);

    sync(orders.option("scope", "customer_id = 7001")).counted(updated(1), unchanged(1));
    assertOrders("41|refunded", "42|pending", "43|shipped");

    sync(orders).counted(unchanged(1), deleted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void capturedChangesAreRenamedMaskedAndSoftDeleted() {
    Pipeline plain = givenCapturedOrders();
    Pipeline orders =
        plain
            .option("rename", "status=state")
            .option("mask", "customer_id=hash")
            .option("mask_key", "k")
            .option("soft_delete", "deleted_at");
    changingType(Ability.CHANGE_TO_TEXT, "orders", "customer_id", () -> sync(orders))
        .counted(unchanged(3));
    Pipeline byHash = orders.option("mask", "id=hash").option("destination_table", "hashed");
    sync(byHash).counted(inserted(3));

    setStatus(42, "paid");
    deleteOrder(41);
    sync(orders).counted(updated(1), deleted(1));
    sync(byHash).counted(updated(1), deleted(1));
    assertRows(
        "select id, customer_id from orders where deleted_at is not null",
        "41|" + Hmac.of("k", "7001"));
    assertRows(
        "select id, state from hashed where deleted_at is null",
        Hmac.of("k", "42") + "|paid",
        Hmac.of("k", "43") + "|shipped");
    sync(plain.option("mask", "customer_id=hash").option("mask_key", "k"))
        .failed("soft_delete", "deleted_at");
  }
}
