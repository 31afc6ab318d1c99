package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * {@code check --heal} and {@code repair} delete only what a second look confirms, and not too
 * much.
 */
interface HealContract extends Scenario {
  private Pipeline givenSyncedMovements(int rows) {
    Pipeline movements = givenMovements(rows).option("cursor", "modified_at");
    sync(movements).counted(inserted(rows));
    return movements;
  }

  @Test
  @EveryBuild
  default void healBringsATableOf2053RowsToItsSources2022() {
    Pipeline movements = givenSyncedMovements(2053);
    source().execute("delete from movements where id % 66 = 1 and id < 2000");
    sync(movements).succeeded();
    check(movements).failed(orphans(31)).compared(2022, 2053);

    heal(movements).passed(healed(31)).compared(2022, 2022).warned("31 orphans");

    assertEqualToSource("movements");
    SyncResult event = movements.history(1).get(0);
    assertThat(event.event()).isEqualTo(SyncResult.Event.HEAL);
    assertThat(event.deleted()).isEqualTo(31);
    assertThat(Checked.describe(event.differences()))
        .hasSize(31)
        .contains("orphan id=1", "orphan id=1981");
    sync(movements).counted(unchanged(1039)).didNotWarn();
  }

  @Test
  @EveryBuild
  default void moreOrphansThanTheCapAreAllKept() {
    Pipeline movements = givenSyncedMovements(1100);
    source().execute("delete from movements where id <= 501");

    heal(movements).failed(orphans(501)).warned("501", "max_deletes", "--max-deletes 501");
    repair(movements).failed("501", "max_deletes");

    assertRows("select count(*) from movements", "1100");
    assertThat(movements.history(2))
        .map(run -> run.event() + " " + run.status())
        .containsExactly("REPAIR FAILED", "HEAL FAILED");
    source().execute("insert into movements values (1, 10, '2022-01-02')");
    heal(movements).passed(healed(500));
  }

  @Test
  @EveryBuild
  default void sourceThatIsEmptyForNowEmptiesNoTable() {
    Pipeline orders = givenSyncedOrders();
    source().execute("delete from orders");

    heal(orders).failed(orphans(3)).warned("allow_shrink");
    heal(orders.option("allow_shrink", "true")).passed(healed(3));
  }

  @Test
  @EveryBuild
  default void rowWhoseCursorLeftTheWindowIsKept() {
    source()
        .execute(
            "create table notes (code varchar(9), day date, edited timestamp, primary key (code, day))");
    String recently = LocalDate.now(ZoneOffset.UTC).minusDays(3).toString();
    refill(
        "notes",
        "('moved', '2020-01-01', '%1$s'), ('gone', '2020-01-01', '%1$s'), ('it''s', '2020-01-02', '%1$s'), ('old', '2020-01-02', '2020-01-02')"
            .formatted(recently));
    Pipeline notes = pipeline("notes").option("cursor", "edited");
    sync(notes).counted(inserted(4));
    source()
        .execute(
            "update notes set edited = '2020-06-01' where code = 'moved'",
            "delete from notes where code in ('gone', 'old')");

    heal(notes.window(Duration.ofDays(30)))
        .failed(stale(1), healed(1))
        .sampled("stale code=moved day=2020-01-01 [edited]");

    assertRows("select code from notes", "moved", "it's", "old");
  }

  @Test
  default void tableWithOrphansAndAMissedRowStillFailsAfterHealing() {
    Pipeline orders = givenSyncedOrders();
    source().execute("delete from orders where id = 41");
    addOrder(44, "2025-05-01 09:00:00");

    heal(orders).failed(missing(1), healed(1));

    assertOrders("42|pending", "43|shipped");
  }

  @Test
  default void healThatIsInterruptedDeletesNothingAndOneThatRunsHoldsTheLock() {
    Pipeline orders = givenSyncedOrders();
    source().execute("delete from orders where id = 41");
    heal(Steps.beforeMending(orders, Steps.INTERRUPT)).erred("interrupted");
    assertOrders("41|paid", "42|pending", "43|shipped");
    List<Outcome> overlapping = new ArrayList<>();
    Runnable meanwhile =
        () -> overlapping.add(CompletableFuture.supplyAsync(() -> sync(orders)).join());

    heal(Steps.beforeMending(orders, meanwhile)).passed(healed(1));

    assertThat(overlapping).hasSize(1);
    if (destination().hasLocks()) {
      overlapping.get(0).wasLocked();
    } else {
      overlapping.get(0).counted(Outcome.unchanged(1));
    }
    assertOrders("42|pending", "43|shipped");
  }

  @Test
  default void onlyTablesThatSaySoAreHealedFromAFile() throws IOException {
    givenOrders();
    givenMovements(5);
    Path file =
        Files.writeString(
            folder().resolve("lockstep.yaml"),
            """
        source: "%s"
        destination: "%s"
        defaults: {cursor: modified_at}
        tables:
          orders: {heal: true}
          movements:
        """
                .formatted(source().url(), destination().url()));
    assertThat(load(file).sync().ok()).isTrue();
    source().execute("delete from orders where id = 41", "delete from movements where id = 2");

    List<TableCheck> checks = load(file).heal().tables();

    new Checked(checks.get(0)).passed(healed(1));
    new Checked(checks.get(1)).failed(orphans(1));
  }

  @Test
  @EveryBuild
  default void anotherSourceIsComparedButDeletesNothing() {
    Pipeline orders = givenSyncedOrders();
    TestDatabase other = anotherSource();
    other.execute(
        "create table orders (id integer primary key, customer_id integer, status varchar(20), created_at timestamp, modified_at timestamp)",
        "insert into orders values (43, 7002, 'lost', '2025-05-03 09:00:00', '2025-05-19 14:00:00')");

    heal(orders.from(other.url()))
        .failed(orphans(2), stale(1))
        .warned("not healed", "different source");
    repair(orders.from(other.url())).failed("different source");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void repairListsAndThenMendsEveryDifferenceAndLeavesTheCursor() {
    Pipeline orders = givenSyncedOrders();
    source()
        .execute(
            "delete from orders where id = 41", "update orders set status = 'paid' where id = 42");
    addOrder(44, "2025-05-01 09:00:00");
    addOrder(45, "2025-05-21 09:00:00");
    Outcome.Count[] counts = {inserted(2), updated(1), unchanged(1), deleted(1)};

    SyncResult listed = Outcome.of(orders.planRepair().tables().get(0)).counted(counts).result();
    assertThat(Checked.describe(listed.differences()))
        .containsExactly("orphan id=41", "missing id=44", "missing id=45", "stale id=42 [status]");
    assertOrders("41|paid", "42|pending", "43|shipped");

    repair(orders).counted(counts).savedCursor("2025-05-19T14:00:00");
    assertEqualToSource("orders");
    assertThat(Checked.describe(orders.history(1).get(0).differences()))
        .containsExactly("orphan id=41");
    sync(orders).counted(unchanged(2)).didNotWarn();
  }

  @Test
  default void repairKeepsToItsScopeAndFollowsARowThatLeftIt() {
    Pipeline movements = givenSyncedMovements(90);
    source()
        .execute(
            "delete from movements where id in (5, 35)",
            "update movements set amount = 0 where id in (6, 36)",
            "update movements set modified_at = '2021-01-01' where id = 37");

    repair(movements.option("scope", "modified_at >= '2022-02-01' and modified_at < '2022-03-01'"))
        .counted(updated(2), unchanged(24), deleted(1));

    check(movements).failed(orphans(1), stale(1)).sampled("orphan id=5", "stale id=6 [amount]");
  }

  @Test
  default void scopedReplaceUpdatesARowThatLeftTheScope() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source().execute("update orders set customer_id = 7009 where id = 42");

    sync(orders.option("scope", "customer_id = 7001")).counted(updated(1), unchanged(1));

    assertEqualToSource("orders");
  }
}
