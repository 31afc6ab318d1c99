package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.TableStatus;
import dev.lockstep.testing.StoredState;
import dev.lockstep.testing.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Saved state belongs to one table, one definition and one source. */
interface StateContract extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"drop table orders", "delete from orders"})
  default void droppedOrEmptiedTableIsLoadedAgainWithAWarning(String accident) {
    Pipeline orders = givenSyncedOrders();
    destination().execute(accident);

    sync(orders).counted(inserted(3)).warned().savedCursor("2025-05-19T14:00:00");

    assertEqualToSource("orders");
  }

  @Test
  default void rolledBackTableIsComparedWithAWarning() {
    Pipeline orders = givenSyncedOrders();
    destination().execute("create table backup as select * from orders");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-22 08:00:00");
    sync(orders).counted(inserted(1), updated(1), unchanged(1));
    destination().execute("delete from orders", "insert into orders select * from backup");

    sync(orders).counted(inserted(1), updated(1), unchanged(2)).warned();

    assertEqualToSource("orders");
  }

  @Test
  default void widenedWhereBringsTheOlderRows() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    sync(orders.option("where", "id >= 43")).counted(inserted(1));

    sync(orders.option("where", "id >= 41")).counted(inserted(2), unchanged(1)).warned();

    assertEqualToSource("orders");
  }

  @ParameterizedTest
  @CsvSource({
    "key, id customer_id",
    "cursor, created_at",
    "columns, id status modified_at",
    "where, id>0"
  })
  default void changedDefinitionComparesEverythingOnce(String option, String values) {
    Pipeline orders = givenSyncedOrders().option(option, values.split(" "));
    changeOrder(41, "refunded", "2025-05-17 10:00:00");

    sync(orders).counted(updated(1), unchanged(2)).warned();
    sync(orders).counted(unchanged(1));

    assertEqualToSource("orders");
  }

  @Test
  default void anotherSourceIsRefusedUntilTheStateIsReset() {
    Pipeline movements = givenMovements(3);
    sync(movements).counted(inserted(3));
    TestDatabase other = anotherSource();
    other.execute(
        "create table movements (id integer primary key, amount integer, modified_at timestamp)",
        "insert into movements values (900, 1, null)");
    Pipeline fromOther = movements.from(other.url());

    sync(fromOther).failed("state reset");
    fullRefresh(fromOther).failed("state reset");
    assertEqualToSource("movements");

    fromOther.resetState();
    sync(fromOther).usedStrategy("replace").counted(inserted(1), deleted(3));
    assertRows("select id from movements", "900");
  }

  @Test
  default void resetForgetsTheCursorButKeepsRowsAndStrategy() {
    Pipeline orders = givenSyncedOrders();

    TableStatus status = orders.resetState();

    assertThat(status.cursor()).isNull();
    assertThat(status.strategy()).isEqualTo("merge");
    sync(orders).counted(unchanged(3)).savedCursor("2025-05-19T14:00:00");
  }

  @Test
  default void cursorThatWasSetBackIsReadFrom() {
    Pipeline orders = givenSyncedOrders();
    source().execute("update orders set status = 'audited'");

    assertThat(orders.setCursor("2025-05-18").cursor()).isEqualTo("2025-05-18T00:00:00");

    sync(orders).counted(updated(2)).savedCursor("2025-05-19T14:00:00");
    assertOrders("41|paid", "42|audited", "43|audited");
  }

  @Test
  default void cursorCanBeSetOnABackfilledTable() {
    Pipeline movements = givenMovements(5).option("cursor", "modified_at");
    destination()
        .execute(
            "create table movements (id integer, amount integer, modified_at timestamp)",
            "insert into movements values (4, 40, '2022-01-05')");

    movements.setCursor("2022-01-05T00:00:00");

    sync(movements).counted(inserted(1), unchanged(1));
    assertRows("select id from movements", "4", "5");
  }

  @Test
  default void settingACursorNeedsATableAndAValueOfItsType() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(() -> orders.setCursor("2025-05-18"))
        .withMessageContaining("orders");
    sync(orders).counted(inserted(3));

    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(() -> orders.setCursor("soon"))
        .withMessageContaining("soon");

    assertThat(statusOf(orders).cursor()).isEqualTo("2025-05-19T14:00:00");
  }

  @Test
  default void stateFromANewerReleaseIsRefused() {
    Pipeline orders = givenSyncedOrders();
    assertStateFormat(1);
    destination().setStateFormat("orders", 3);
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).failed("newer");

    assertOrders("41|paid", "42|pending", "43|shipped");
    assertStateFormat(3);
  }

  private void assertStateFormat(long version) {
    assertThat(destination().states())
        .extracting(StoredState::table, StoredState::formatVersion)
        .containsExactly(tuple("orders", version));
  }
}
