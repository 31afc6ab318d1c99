package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** {@code append} adds rows, never changes one, and never adds one twice. */
interface AppendContract extends Scenario {
  private Pipeline givenClicks() {
    source()
        .execute(
            "create table clicks (page varchar(20), seen_at timestamp)",
            """
            insert into clicks values
              ('home', '2025-05-18 10:00:00'),
              ('cart', '2025-05-19 14:00:00'),
              ('cart', '2025-05-19 14:00:00')
            """);
    return pipeline("clicks").option("strategy", "append");
  }

  @Test
  default void keyedAppendAddsNewKeysAndSkipsChangedRows() {
    Pipeline orders = givenOrders().option("strategy", "append");
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), skipped(1), unchanged(2)).warned();

    assertOrders("41|paid", "42|pending", "43|shipped", "44|new");
  }

  @Test
  default void identicalRowsAtTheNewestTimeStayTwoAfterThreeSyncs() {
    Pipeline clicks = givenClicks().option("cursor", "seen_at");

    sync(clicks).counted(inserted(3));
    sync(clicks).counted(unchanged(2));
    sync(clicks).counted(unchanged(2));

    assertRows("select page from clicks", "home", "cart", "cart");
    assertThat(destination().primaryKey("clicks")).isEmpty();
  }

  @Test
  default void furtherIdenticalRowIsAppendedOnce() {
    Pipeline clicks = givenClicks().option("cursor", "seen_at");
    sync(clicks).counted(inserted(3));
    source().execute("insert into clicks values ('cart', '2025-05-19 14:00:00'), (null, null)");

    sync(clicks).counted(inserted(2), unchanged(2));
    sync(clicks).counted(unchanged(4));
    fullRefresh(clicks).counted(unchanged(5));

    assertEqualToSource("clicks");
  }

  @Test
  default void keylessAppendWithNoCursorComparesTheWholeTable() {
    Pipeline clicks = givenClicks();
    sync(clicks).counted(inserted(3));
    source()
        .execute(
            "delete from clicks where page = 'cart'",
            "insert into clicks values ('home', '2025-05-18 10:00:00')");

    sync(clicks).counted(inserted(1), unchanged(1));

    assertRows("select page from clicks", "home", "home", "cart", "cart");
  }

  @Test
  default void fullRefreshOfKeylessChangesIsRefused() {
    Pipeline clicks = givenClicks().option("changes", "true");
    sync(clicks).counted(inserted(3));

    fullRefresh(clicks).failed("append");

    assertEqualToSource("clicks");
  }
}
