package dev.lockstep.sql.mysql;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A MySQL source shows neither its open transactions nor, in its identity, its age. */
final class MySqlEvidenceTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }

  @Test
  void editThatCommitsDaysLateArrives() throws SQLException {
    Pipeline orders = givenSyncedOrders();

    try (OpenTransaction slow =
        new OpenTransaction(
            source(),
            "update orders set status = 'late', modified_at = '2025-05-20' where id = 41")) {
      addOrder(44, "2025-05-25 08:00:00");
      sync(orders).counted(inserted(1), unchanged(1));
      slow.commit();
    }

    sync(orders).counted(updated(1), unchanged(1));
    assertEqualToSource("orders");
  }

  @Test
  void serverWhoseLogIsShorterThanItWasChangesNothing() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 43");
    destination()
        .execute("update _lockstep_state set state = replace(state, '\"log\":', '\"log\":99')");

    sync(orders).failed("older", "restored");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }
}
