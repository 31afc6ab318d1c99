package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.afterChunk;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** For destinations whose columns can have defaults. */
public interface ColumnDefaultContract extends Scenario {
  @Test
  default void ownColumnGetsItsDefaultInNewRowsOnly() {
    Pipeline orders = givenOrders().option("columns", "id", "status");
    destination()
        .execute(
            """
            create table orders (
              note varchar(20) not null default 'none', id integer primary key, status text)
            """);
    sync(orders).counted(inserted(3));
    destination().execute("update orders set note = 'call back' where id = 42");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(2));

    assertRows("select id, note from orders", "41|none", "42|call back", "43|none", "44|none");
  }

  @Test
  default void resumedLoadGivesEveryRowTheDefault() {
    Pipeline movements =
        givenMovements(1000).option("cursor", "modified_at").option("chunk", "100");
    destination()
        .execute(
            """
            create table movements (
              id integer primary key, amount integer, modified_at timestamp, seen integer default 7)
            """);
    sync(afterChunk(2, movements, Steps.INTERRUPT)).failed();

    sync(movements).warned("resum");

    assertRows("select seen, count(*) from movements group by seen", "7|1000");
  }
}
