package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Steps.afterChunk;
import static dev.lockstep.testing.contract.Steps.beforeApplying;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** For sources that can be written while Lockstep reads them. */
public interface LiveSourceContract extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"100", "year"})
  default void changesDuringAFirstLoadArriveByTheNextRun(String chunk) {
    Pipeline movements =
        givenMovements(1000).option("cursor", "modified_at").option("chunk", chunk);
    String[] changes = {
      "update movements set amount = -1, modified_at = '2024-09-27' where id = 5",
      "update movements set amount = -1, modified_at = '2025-01-01' where id = 6",
      "update movements set amount = -1, modified_at = '2025-02-01' where id = 990",
      "insert into movements values (0, -1, '2025-01-02')"
    };

    sync(afterChunk(2, movements, () -> source().execute(changes))).succeeded();
    assertRows("select count(*) - count(distinct id) from movements", "0");
    sync(movements).savedCursor("2025-02-01T00:00:00");

    assertRows("select id from movements where amount = -1", "0", "5", "6", "990");
    assertEqualToSource("movements");
  }

  @Test
  default void changeAfterTheReadIsNotPassedOverByTheCursor() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    Runnable laterChanges =
        () -> {
          addOrder(44, "2025-05-21 08:00:00");
          addOrder(45, "2025-05-22 08:00:00");
        };

    sync(beforeApplying(orders, laterChanges)).savedCursor("2025-05-20T08:00:00");
    sync(orders).counted(inserted(2), unchanged(1));

    assertEqualToSource("orders");
  }

  @Test
  default void writesBetweenTheLooksOfACheckCauseNoFailure() {
    Pipeline orders = givenSyncedOrders();
    // An edit that deletes a row and inserts it again, caught in between.
    source().execute("delete from orders where id = 41");

    Checked.check(Steps.beforeLook(1, orders, () -> addOrder(41, "2025-05-20 08:00:00")))
        .waits(Checked.pending(1))
        .sampled("pending stale id=41 [customer_id, status, created_at, modified_at]");
  }

  @Test
  @EveryBuild
  default void rowThatComesBackBeforeTheLastLookIsNotHealedAway() {
    Pipeline orders = givenSyncedOrders();
    source().execute("delete from orders where id in (41, 42)");

    Checked.heal(Steps.beforeLook(2, orders, () -> addOrder(41, "2025-05-20 08:00:00")))
        .waits(Checked.pending(1), Checked.healed(1));

    assertOrders("41|paid", "43|shipped");
  }

  @Test
  default void rowDeletedSinceTheHealIsPending() {
    Pipeline orders = givenSyncedOrders().option("max_lag", "0s");
    source().execute("delete from orders where id = 41");
    Runnable delete = () -> source().execute("delete from orders where id = 42");

    Checked healed = Checked.heal(Steps.beforeMending(orders, delete));
    if (writeRestartsARead()) {
      healed.passed(Checked.healed(2)).warned("Trying again");
      return;
    }
    healed.waits(Checked.pending(1), Checked.healed(1)).sampled("pending orphan id=42");

    Checked.check(orders).failed(Checked.orphans(1));
  }

  @Test
  default void writesBeforeTheSearchForDeletesAreRightAfterTheNextRun() {
    Pipeline orders = givenSyncedOrders().option("deletes", "true");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    Runnable writes =
        () -> {
          source().execute("delete from orders where id in (41, 42)");
          addOrder(40, "2025-05-21 08:00:00");
        };

    // A table format is read at one version, so only a database shows the delete of 41 at once.
    Outcome first = sync(Steps.beforeDeleteSearch(orders, writes)).succeeded();
    if (writeRestartsARead()) {
      first.warned("Trying again");
      assertEqualToSource("orders");
      return;
    }
    assertRows("select id, status from orders where id <> 41", "42|paid", "43|shipped");
    addOrder(41, "2025-05-21 08:00:00");
    assertThat(sync(orders).succeeded().result().deleted()).isOne();
    assertEqualToSource("orders");
  }
}
