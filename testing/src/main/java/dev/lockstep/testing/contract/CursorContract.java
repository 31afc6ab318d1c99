package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor narrows the read without losing a row. */
interface CursorContract extends Scenario {
  @Test
  default void onlyRowsNearOrPastTheCursorAreRead() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00.123456");

    sync(orders).counted(updated(1), unchanged(1)).savedCursor("2025-05-20T08:00:00.123456");
    sync(orders).counted(unchanged(1)).savedCursor("2025-05-20T08:00:00.123456");

    assertEqualToSource("orders");
  }

  @Test
  default void rowAndEditAtExactlyTheSavedCursorArrive() {
    Pipeline orders = givenSyncedOrders().option("lookback", "0m");
    addOrder(44, "2025-05-19 14:00:00");
    changeOrder(43, "returned", "2025-05-19 14:00:00");

    sync(orders).counted(inserted(1), updated(1));

    assertEqualToSource("orders");
  }

  @Test
  default void lookbackIsReadAgainAndABackdatedRowNeedsAFullRefresh() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    addOrder(44, "2025-05-19 12:59:59.999999");
    addOrder(45, "2025-05-19 12:29:59");
    sync(orders).counted(inserted(5));
    addOrder(46, "2025-05-19 13:00:00");
    addOrder(47, "2025-01-01 00:00:00");

    sync(orders).counted(inserted(1), unchanged(1));
    sync(orders.option("lookback", "90m")).counted(unchanged(3));
    assertRows("select max(id) from orders", "46");

    fullRefresh(orders).counted(inserted(1), unchanged(6)).savedCursor("2025-05-19T14:00:00");
    assertEqualToSource("orders");
  }

  @Test
  default void dateCursorLooksBackADay() {
    source()
        .execute(
            "create table rates (id integer primary key, set_on date)",
            "insert into rates values (1, '2025-05-17'), (2, '2025-05-18'), (3, '2025-05-19')");
    Pipeline rates = pipeline("rates").option("cursor", "set_on");

    sync(rates).counted(inserted(3)).savedCursor("2025-05-19");
    sync(rates).counted(unchanged(2));
    sync(rates.option("lookback", "3d")).counted(unchanged(3));
  }

  @Test
  default void numberCursorIsExactAndLooksBackOnlyIfAsked() {
    source()
        .execute(
            "create table events (id bigint primary key)",
            "insert into events values (9), (9007199254740992), (9007199254740993)");
    Pipeline events = pipeline("events").option("cursor", "id");

    sync(events).counted(inserted(3)).savedCursor("9007199254740993");
    sync(events).counted(unchanged(1));
    sync(events.option("lookback", "1")).counted(unchanged(2));
  }

  @Test
  default void zonedCursorIsSavedInUtc() {
    source()
        .execute(
            "create table events (id integer primary key, seen_at timestamptz)",
            "insert into events values (1, '2025-05-19 20:00:00+09'), (2, '2025-05-19 16:00:00+02')");
    Pipeline events = pipeline("events").option("cursor", "seen_at");

    sync(events).counted(inserted(2)).savedCursor("2025-05-19T14:00:00Z");
    sync(events).counted(unchanged(1));

    assertEqualToSource("events");
  }

  @Test
  default void cursorListMeansTheFirstThatIsNotNull() {
    Pipeline orders = givenOrders().option("cursor", "modified_at", "created_at");
    source().execute("update orders set modified_at = null where id = 41");
    sync(orders).counted(inserted(3)).savedCursor("2025-05-19T14:00:00");
    source().execute("insert into orders values (44, 7003, 'new', '2025-05-21 09:00:00', null)");

    sync(orders).counted(inserted(1), unchanged(1)).savedCursor("2025-05-21T09:00:00");

    assertEqualToSource("orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2099-01-01 00:00:00", "infinity"})
  default void futureRowLoadsWithAWarningAndHoldsNothingBack(String time) {
    boolean isFinite =
        source().lacks(Ability.INFINITE_TIMES) || destination().lacks(Ability.INFINITE_TIMES);
    String future = isFinite ? time.replace("infinity", "9999-12-31 23:59:59.999999") : time;
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    addOrder(44, future);
    sync(orders).counted(inserted(4)).warned("future").savedCursor("2025-05-19T14:00:00");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(45, future);

    sync(orders).counted(inserted(1), updated(1), unchanged(2)).savedCursor("2025-05-20T08:00:00");

    assertEqualToSource("orders");
  }

  @Test
  default void rowsWithANullCursorLoadAndTheirEditsArrive() {
    Pipeline movements = givenMovements(142).option("cursor", "modified_at");
    source().execute("update movements set modified_at = null where id <= 136");
    sync(movements).counted(inserted(142)).warned("modified_at", "136");
    source().execute("update movements set amount = 0 where id = 5");

    sync(movements).counted(updated(1), unchanged(136));

    assertEqualToSource("movements");
  }

  @Test
  default void cursorThatIsAlwaysNullReadsEverything() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    source().execute("update orders set modified_at = null");
    sync(orders).counted(inserted(3)).warned("modified_at").savedCursor(null);
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(2)).savedCursor("2025-05-20T08:00:00");

    assertEqualToSource("orders");
  }

  @Test
  default void initialValueIsConvertedToTheCursorsType() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");

    sync(orders.option("initial_value", "1900-01-01")).counted(inserted(3));

    assertEqualToSource("orders");
  }

  @Test
  default void initialValueBoundsTheFirstLoadAndAFullRefresh() {
    Pipeline orders =
        givenOrders()
            .option("cursor", "modified_at")
            .option("initial_value", "2025-05-18T12:00:00");

    sync(orders).counted(inserted(2));
    fullRefresh(orders).counted(unchanged(2));

    assertOrders("42|pending", "43|shipped");
  }

  @Test
  @EveryBuild
  default void emptyIncrementDeletesNothing() {
    Pipeline orders = givenSyncedOrders();
    source().execute("delete from orders");

    sync(orders).counted().savedCursor("2025-05-19T14:00:00");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void zonelessTimeInADaylightSavingGapIsTheSameInEveryZone() {
    Pipeline orders = givenOrders().option("cursor", "modified_at").option("lookback", "0m");
    source().execute("delete from orders");
    addOrder(44, "2025-03-30 02:30:00");
    TimeZone original = TimeZone.getDefault();
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("Europe/Madrid"));
      sync(orders).counted(inserted(1)).savedCursor("2025-03-30T02:30:00");
      addOrder(45, "2025-03-30 02:31:00");

      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
      sync(orders).counted(inserted(1), unchanged(1)).savedCursor("2025-03-30T02:31:00");
    } finally {
      TimeZone.setDefault(original);
    }

    assertRows(
        "select id, modified_at from orders", "44|2025-03-30 02:30:00", "45|2025-03-30 02:31:00");
  }
}
