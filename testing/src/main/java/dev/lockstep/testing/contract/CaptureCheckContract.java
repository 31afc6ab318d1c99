package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.healed;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.orphans;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static dev.lockstep.testing.contract.Steps.beforeLook;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** {@code plan}, {@code check} and {@code repair} tell what the log will bring from damage. */
interface CaptureCheckContract extends CaptureScenario {
  @Test
  default void planCountsWhatTheSyncThenWrites() {
    Pipeline orders = captured(givenOrders());
    plan(orders).outcome().counted(inserted(3));
    assertTables();
    sync(orders).counted(inserted(3));
    plan(orders).outcome().counted();
    addOrder(44, "2025-05-20 09:00:00");
    setStatus(41, "refunded");
    deleteOrder(43);
    Outcome.Count[] counts = {inserted(1), updated(1), deleted(1)};

    plan(orders).outcome().counted(counts);

    assertOrders("41|paid", "42|pending", "43|shipped");
    sync(orders).counted(counts).didNotWarn();
  }

  @Test
  default void loggedChangesArePending() {
    Pipeline orders = givenCapturedOrders();
    check(orders).passed();
    setStatus(41, "refunded");
    source().execute("update orders set id = 52 where id = 42");

    check(orders)
        .waits(pending(3))
        .sampled("pending stale id=41 [status]", "pending orphan id=42", "pending missing id=52");

    sync(orders).counted(inserted(1), updated(1), deleted(1));
    check(orders).passed().compared(3, 3);
  }

  @Test
  default void damageFailsBesidePendingChangesAndRepairMendsBoth() {
    Pipeline movements = captured(givenMovements(9));
    sync(movements).counted(inserted(9));
    source().execute("update movements set amount = 1 where id = 9");
    sync(movements).counted(updated(1));
    destination()
        .execute(
            "update movements set amount = -1 where id = 4",
            "delete from movements where id = 5",
            "insert into movements values (77, 0, null)");
    source()
        .execute(
            "update movements set amount = 2 where id = 6", "delete from movements where id = 7");

    check(movements).failed(stale(1), missing(1), orphans(1), pending(2));
    repair(movements).counted(inserted(1), updated(2), unchanged(5), deleted(2));

    assertEqualToSource("movements");
    check(movements).passed();
    source().execute("update movements set amount = 60 where id = 6");
    sync(movements).counted(updated(1)).didNotWarn();
    assertEqualToSource("movements");
  }

  /** The edits hit the sample row, by which a restored table is noticed. */
  @Test
  default void changedSampleRowLeavesLoggedChangesPending() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    sync(orders).counted(updated(1));
    setStatus(42, "paid");
    destination().execute("update orders set status = 'edited' where id = 41");
    check(orders).failed(stale(1), pending(1));

    // This is what a check sees if a sync commits just after it has read the state.
    setStatus(41, "edited");
    check(orders).waits(pending(1));
  }

  @Test
  default void healDeletesOrphansAndLeavesTheOtherChangesToTheSync() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    sync(orders).counted(updated(1));
    destination().execute("insert into orders values (77, 1, 'stray', null, null)");
    setStatus(42, "paid");

    heal(orders).waits(pending(1), healed(1));

    sync(orders).counted(updated(1)).didNotWarn();
    assertEqualToSource("orders");
  }

  @Test
  default void changesBetweenTheLooksOfACheckArePending() {
    Pipeline orders = givenCapturedOrders();
    setStatus(41, "refunded");
    deleteOrder(42);
    Runnable change =
        () -> {
          setStatus(41, "again");
          addOrder(42, "2025-05-20 09:00:00");
        };

    check(beforeLook(1, orders, change)).waits(pending(2));
  }
}
