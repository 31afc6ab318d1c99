package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** {@code replace}, {@code replace_groups}, and the guards against losing rows by absence. */
@EveryBuild
interface ReplaceContract extends Scenario {
  private Pipeline givenSyncedMovements(int rows) {
    Pipeline movements = givenMovements(rows).option("strategy", "replace");
    sync(movements).counted(inserted(rows));
    return movements;
  }

  private Pipeline givenLines() {
    source()
        .execute(
            "create table lines (order_id integer, item varchar(20), revision integer)",
            """
            insert into lines values
              (1, 'pen', 1), (1, 'ink', 1), (1, 'ink', 1), (2, 'pad', 2), (3, null, 3)
            """);
    return pipeline("lines");
  }

  private Pipeline givenLineGroups() {
    return givenLines()
        .option("strategy", "delete+insert")
        .option("key", "order_id")
        .option("replace_groups", "true");
  }

  @Test
  default void replaceDeletesAnAbsentRowThoughTheCountsAgree() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), unchanged(2), deleted(1));

    assertEqualToSource("orders");
  }

  @Test
  default void keylessReplaceComparesAsMultisets() {
    Pipeline lines = givenLines();
    sync(lines).usedStrategy("replace").counted(inserted(5));
    refill("lines", "(1, 'pen', 1), (1, 'pen', 1), (1, 'ink', 1), (2, 'box', 2), (3, null, 3)");

    sync(lines).counted(inserted(2), unchanged(3), deleted(2));
    sync(lines).counted(unchanged(5));

    assertEqualToSource("lines");
  }

  @Test
  default void replaceIgnoresACursorWithAWarning() {
    Pipeline orders = givenOrders().option("strategy", "replace").option("cursor", "modified_at");
    sync(orders).counted(inserted(3));
    changeOrder(41, "refunded", "2025-05-17 10:00:00");

    sync(orders).counted(updated(1), unchanged(2)).warned("cursor").savedCursor(null);

    assertEqualToSource("orders");
  }

  @Test
  default void replaceOfChangesIsWrongUsage() {
    Pipeline orders = givenOrders().option("strategy", "replace");

    assertWrongUsage(() -> orders.option("changes", "true").sync(), "changes", "replace");
  }

  @Test
  default void defaultedReplaceOfAFilledForeignTableIsRefused() {
    Pipeline movements = givenMovements(3);
    destination()
        .execute(
            "create table movements (id integer, amount integer, modified_at timestamp)",
            "insert into movements values (900, 1, null)");

    sync(movements).failed("strategy");
    sync(movements).failed("strategy");
    assertRows("select id from movements", "900");

    sync(movements.option("strategy", "replace")).counted(inserted(3), deleted(1));
    assertEqualToSource("movements");
  }

  @Test
  default void emptyingATableNeedsAllowShrink() {
    Pipeline movements = givenSyncedMovements(3);
    source().execute("delete from movements");

    sync(movements).failed("allow_shrink");
    assertRows("select count(*) from movements", "3");

    sync(movements.option("allow_shrink", "true")).counted(deleted(3));
    assertRows("select count(*) from movements", "0");
  }

  @Test
  default void deletingOverHalfOfALargerTableNeedsAllowShrink() {
    Pipeline movements = givenSyncedMovements(21);
    source().execute("delete from movements where id > 10", "update movements set amount = 0");

    sync(movements).failed("allow_shrink");
    assertRows("select count(*), min(amount) from movements", "21|10");

    sync(movements.option("allow_shrink", "true")).counted(updated(10), deleted(11));
    assertEqualToSource("movements");
  }

  @Test
  default void halfOfAnyTableAndMostOfASmallOneMayGo() {
    Pipeline movements = givenSyncedMovements(40);

    source().execute("delete from movements where id > 20");
    sync(movements).counted(unchanged(20), deleted(20));

    source().execute("delete from movements where id > 1");
    sync(movements).counted(unchanged(1), deleted(19));
    assertEqualToSource("movements");
  }

  @Test
  default void keylessShrinkGuardLooksAtTheNetLoss() {
    source().execute("create table readings as select i from generate_series(1, 30) as series(i)");
    Pipeline readings = pipeline("readings");
    sync(readings).counted(inserted(30));

    source().execute("update readings set i = i + 100");
    sync(readings).counted(inserted(30), deleted(30));

    source().execute("delete from readings where i > 110");
    sync(readings).failed("allow_shrink");
    assertRows("select count(*), min(i) from readings", "30|101");
  }

  @Test
  default void replaceGroupsSwapsTheRowsOfIncomingKeysOnly() {
    Pipeline lines = givenLineGroups();
    sync(lines).counted(inserted(5));
    refill("lines", "(1, 'ink', 1), (1, 'nib', 1), (3, null, 3), (4, 'box', 4)");

    sync(lines).counted(inserted(2), unchanged(2), deleted(2));

    assertRows("select order_id, item from lines", "1|ink", "1|nib", "2|pad", "3|NULL", "4|box");
    assertThat(destination().primaryKey("lines")).isEmpty();
  }

  @Test
  default void replaceGroupsWithACursorReadsWholeGroups() {
    Pipeline lines = givenLineGroups().option("cursor", "revision");
    sync(lines).counted(inserted(5)).savedCursor("3");
    source().execute("update lines set item = 'quill', revision = 4 where item = 'pen'");

    sync(lines).counted(inserted(1), unchanged(3), deleted(1)).savedCursor("4");

    assertEqualToSource("lines");
  }
}
