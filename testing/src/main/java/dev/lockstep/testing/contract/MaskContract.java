package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.Pipeline;
import dev.lockstep.TableDiff;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.Hmac;
import org.junit.jupiter.api.Test;

/** {@code mask} stores a hash or NULL in place of a value, also in the rows that are stored. */
interface MaskContract extends Scenario {
  private Pipeline masked(Pipeline pipeline, String... masks) {
    return pipeline.option("mask_key", "first").option("mask", masks);
  }

  private String hash(String text) {
    return Hmac.of("first", text);
  }

  @Test
  default void maskHashesTheSameTextFromEveryEngine() {
    source()
        .execute(
            "create table people (id integer primary key, name varchar(20), pay decimal(9,2), born date, seen timestamp, active boolean, ssn integer)",
            "insert into people values (1, 'Añez', 10.50, '1990-02-03', '2025-05-01 09:00:00.25', true, 123), (2, null, 7, null, '2025-05-01 09:00:00', false, null)");
    Pipeline people =
        masked(
            pipeline("people"),
            "name=hash",
            "pay=hash",
            "born=hash",
            "seen=hash",
            "active=hash",
            "ssn=clear");
    sync(people).counted(inserted(2));

    assertRows(
        "select name, pay, born, seen, active, ssn from people",
        String.join(
            "|",
            hash("Añez"),
            hash("10.5"),
            hash("1990-02-03"),
            hash("2025-05-01 09:00:00.25"),
            hash("true"),
            "NULL"),
        String.join(
            "|", "NULL", hash("7"), "NULL", hash("2025-05-01 09:00:00"), hash("false"), "NULL"));
    check(people).passed();
    assertThat(people.diff().tables().get(0).verdict()).isEqualTo(TableDiff.Verdict.EQUAL);
  }

  @Test
  default void maskedKeyIsMatchedDeletedAndRepaired() {
    Pipeline orders =
        masked(givenOrders(), "id=hash")
            .option("key", "id")
            .option("cursor", "modified_at")
            .option("chunk", "2")
            .option("deletes", "true");
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");
    changeOrder(43, "lost", "2025-05-20 08:00:00");
    sync(orders).counted(updated(1), deleted(1));

    changeOrder(42, "paid", "2025-05-18 12:00:00");
    check(orders).failed(stale(1));
    repair(orders).counted(updated(1), unchanged(1));
    assertOrders(hash("42") + "|paid", hash("43") + "|lost");

    sync(orders.option("mask_key", "second")).failed("another mask_key", "--allow-shrink");
    sync(orders.option("mask")).failed("id", "masked in the destination");
    sync(masked(orders, "id=clear")).failed("cannot be cleared");
    sync(masked(orders, "id=hash", "modified_at=hash")).failed("modified_at", "cursor");
    sync(orders.option("scope", "id = 42")).failed("scope", "masked");
    check(orders).passed();
  }

  @Test
  default void maskThatIsAddedOrGetsAnotherKeyRewritesTheHistory() {
    assumeTrue(reshapesStoredColumns());
    Pipeline plain = givenOrders().option("strategy", "scd2").option("key", "id");
    sync(plain).counted(inserted(3));
    source().execute("delete from orders where id = 41");
    changeOrder(42, "lost", "2025-05-20 08:00:00");
    sync(plain).counted(updated(1), unchanged(1), deleted(1));

    Pipeline orders = masked(plain, "status=hash", "created_at=hash", "customer_id=clear");
    assertThat(orders.plan().tables().get(0).result().warnings())
        .anyMatch(text -> text.contains("hash the stored values of \"status\""));
    repair(orders).failed("lockstep sync");
    assertThat(orders.diff().tables().get(0).error()).contains("not masked");
    changingType(Ability.CHANGE_TO_TEXT, "orders", "created_at", () -> sync(orders))
        .counted(unchanged(2))
        .warned("Rewrote", "backups");
    assertOrders(
        "41|" + hash("paid"),
        "42|" + hash("pending"),
        "42|" + hash("lost"),
        "43|" + hash("shipped"));
    assertRows(
        "select customer_id, created_at from orders where id = 41",
        "NULL|" + hash("2025-05-01 09:00:00"));

    Pipeline rekeyed = orders.option("mask_key", "second");
    assertThat(sync(rekeyed).counted(unchanged(2)).result().warnings())
        .noneMatch(text -> text.contains("Another program"));
    assertOrders(
        "41|" + Hmac.of("second", hash("paid")),
        "42|" + Hmac.of("second", hash("pending")),
        "42|" + Hmac.of("second", "lost"),
        "43|" + Hmac.of("second", "shipped"));
    check(rekeyed).passed();

    sync(plain).failed("masked in the destination", "--full-refresh");
    Pipeline remasked = rekeyed.option("mask", "created_at=hash", "customer_id=hash");
    changingType(Ability.CHANGE_TO_TEXT, "orders", "customer_id", () -> fullRefresh(remasked))
        .counted(updated(2));
    assertRows(
        "select status, customer_id from orders where id = 43 and valid_to is null",
        "shipped|" + Hmac.of("second", "7002"));
  }
}
