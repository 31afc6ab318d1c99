package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;

/**
 * The tables that the tests of change capture share. A sync that goes by the log counts no
 * unchanged row that nobody touched, so exact counts also show that it did not read everything.
 */
interface CaptureScenario extends Scenario {
  default Pipeline captured(Pipeline pipeline) {
    return pipeline.option("capture", "log");
  }

  /** Orders 41 to 43, synced once with capture. */
  default Pipeline givenCapturedOrders() {
    Pipeline orders = captured(givenOrders());
    sync(orders).usedStrategy("merge").counted(inserted(3));
    return orders;
  }

  /** Changes an order, and leaves its time alone. */
  default void setStatus(int id, String status) {
    source().execute("update orders set status = '%s' where id = %s".formatted(status, id));
  }

  default void deleteOrder(int id) {
    source().execute("delete from orders where id = " + id);
  }
}
