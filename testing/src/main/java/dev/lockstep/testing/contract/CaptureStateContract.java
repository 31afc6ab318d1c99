package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.afterChunk;
import static dev.lockstep.testing.contract.Steps.beforeApplying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.StoredState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's position in the log starts, ends and recovers without losing a change. */
interface CaptureStateContract extends CaptureScenario {
  private void assertStateFormat(long version) {
    assertThat(destination().states()).map(StoredState::formatVersion).containsExactly(version);
  }

  /** The next change arrives by the log alone. */
  private void assertFollowsTheLog(Pipeline orders) {
    assertEqualToSource("orders");
    addOrder(99, "2020-01-01 00:00:00");
    sync(orders).counted(inserted(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void switchFromACursorAndBackRewritesNoRow() {
    Pipeline byCursor = givenSyncedOrders();
    Pipeline byLog = captured(pipeline("orders"));
    assertStateFormat(1);
    List<String> files = dataFiles();

    sync(byLog).counted(unchanged(3)).savedCursor(null);
    assertThat(dataFiles()).isEqualTo(files);
    assertStateFormat(2);
    assertFollowsTheLog(byLog);

    setStatus(41, "refunded");
    sync(byCursor)
        .counted(updated(1), unchanged(3))
        .savedCursor("2025-05-19T14:00:00")
        .warned("capture drop");
    assertStateFormat(1);
    assertThat(statusOf(byCursor).capture()).isNull();

    deleteOrder(42);
    sync(byLog).counted(unchanged(3), deleted(1));
    assertEqualToSource("orders");
  }

  private List<String> dataFiles() {
    return destination().filesOf("orders").stream()
        .filter(file -> file.contains(".parquet "))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2"})
  default void resumedFirstLoadCatchesUpWithChangesToEveryChunk(String strategy) {
    Pipeline movements =
        captured(givenMovements(1000)).option("chunk", "100").option("strategy", strategy);
    sync(afterChunk(2, movements, Steps.INTERRUPT)).failed();
    assertThat(statusOf(movements).loadedRows()).isBetween(20L, 500L);
    assertStateFormat(2);
    source()
        .execute(
            "update movements set amount = -1 where id in (5, 990)",
            "delete from movements where id in (6, 991)",
            "update movements set id = 2000 where id = 7",
            "update movements set id = 0 where id = 992");
    Runnable change = () -> source().execute("delete from movements where id in (8, 993)");

    sync(afterChunk(1, movements, change)).warned("resum");

    String all = "select id, amount from movements";
    assertThat(destination().rows(all + (strategy.equals("scd2") ? " where valid_to is null" : "")))
        .containsExactlyInAnyOrderElementsOf(source().rows(all));
    assertTables("movements");
    sync(movements).counted().didNotWarn();
  }

  @Test
  default void firstLoadWhoseLogIsLostComparesEverything() {
    Pipeline movements = captured(givenMovements(1000)).option("chunk", "100");
    sync(afterChunk(2, movements, Steps.INTERRUPT)).failed();
    source()
        .execute(
            "update movements set amount = -1 where id = 5", "delete from movements where id = 6");
    source().discardLog();

    sync(movements).succeeded();

    assertEqualToSource("movements");
  }

  @Test
  default void lostLogCausesOneCompleteRead() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    deleteOrder(43);
    source().discardLog();

    check(orders).waits(pending(2)).warned("whole table");
    sync(orders).counted(updated(1), unchanged(1), deleted(1)).warned("whole table");

    assertFollowsTheLog(orders);
  }

  @Test
  default void fullRefreshComparesEverythingAndMovesThePosition() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    deleteOrder(43);

    fullRefresh(orders).counted(updated(1), unchanged(1), deleted(1));

    assertFollowsTheLog(orders);
  }

  @Test
  default void resetForgetsThePosition() {
    Pipeline orders = givenCapturedOrders();
    assertThat(statusOf(orders).capture()).isNotNull();
    deleteOrder(43);

    assertThat(orders.resetState().capture()).isNull();

    assertStateFormat(1);
    sync(orders).counted(unchanged(2), deleted(1));
    assertFollowsTheLog(orders);
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop table orders", "delete from orders"})
  default void droppedOrEmptiedTableIsLoadedAgain(String accident) {
    Pipeline orders = givenCapturedOrders();
    destination().execute(accident);

    sync(orders).counted(inserted(3)).warned("read again");

    assertFollowsTheLog(orders);
  }

  @Test
  default void destinationThatIsRestoredWithItsStateCatchesUp() {
    Pipeline orders = givenCapturedOrders();
    Runnable restore = destination().backUp();
    setStatus(41, "refunded");
    deleteOrder(43);
    sync(orders).counted(updated(1), deleted(1));
    restore.run();
    assertOrders("41|paid", "42|pending", "43|shipped");

    check(orders).waits(pending(2));
    sync(orders).succeeded();

    assertFollowsTheLog(orders);
  }

  @ParameterizedTest
  @CsvSource({
    "merge, update orders set customer_id = 1 where id = 42",
    "merge, delete from orders where id = 42",
    "scd2, delete from orders where id = 42"
  })
  default void rowsThatAreRestoredWithoutTheirStateAreCompared(String strategy, String change) {
    Pipeline orders = captured(givenOrders()).option("strategy", strategy);
    sync(orders).counted(inserted(3));
    destination().execute("create table backup as select * from orders");
    source().execute(change);
    sync(orders).succeeded();
    sync(orders).counted().didNotWarn();
    destination().execute("delete from orders", "insert into orders select * from backup");

    sync(orders).warned("read again");

    check(orders).passed();
  }

  @Test
  default void tableThatIsSkippedOrFailsLosesNothing() {
    givenMovements(3);
    Pipeline orders = captured(givenOrders());
    Pipeline movements = captured(pipeline("movements"));
    sync(orders).counted(inserted(3));
    sync(movements).counted(inserted(3));
    source().execute("delete from movements where id = 1");
    setStatus(41, "refunded");
    sync(orders).counted(updated(1));
    sync(beforeApplying(movements, Steps.INTERRUPT)).failed();
    deleteOrder(42);
    sync(orders).counted(deleted(1));

    sync(movements).counted(deleted(1)).didNotWarn();

    assertEqualToSource("movements");
  }
}
