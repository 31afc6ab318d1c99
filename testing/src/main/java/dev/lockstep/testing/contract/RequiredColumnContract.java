package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** For destinations whose columns can refuse NULL. */
public interface RequiredColumnContract extends Scenario {
  @Test
  default void batchWithANullForARequiredColumnArrivesWholeOnceMended() {
    destination()
        .execute(
            """
            create table orders (
              id integer primary key, customer_id integer, status varchar(20) not null,
              created_at timestamp, modified_at timestamp)
            """);
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-21 08:00:00");
    addOrder(45, "2025-05-22 08:00:00");
    source().execute("update orders set status = null where id = 44");

    sync(orders).failed("status");
    assertOrders("41|paid", "42|pending", "43|shipped");
    assertThat(statusOf(orders).cursor()).isEqualTo("2025-05-19T14:00:00");

    source().execute("update orders set status = 'new' where id = 44");
    sync(orders).counted(inserted(2), updated(1), unchanged(1));
    assertEqualToSource("orders");
  }
}
