package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the strategies share, and how one is chosen. */
interface StrategyContract extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace", "append", "scd2"})
  default void secondRunFindsEveryRowUnchanged(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);

    sync(orders).usedStrategy(strategy).counted(inserted(3)).savedCursor(null);
    sync(orders).counted(unchanged(3)).didNotWarn();

    assertEqualToSource("orders");
    assertTables("orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace"})
  default void paidOrderLeavesOneRow(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(2));

    assertOrders("41|paid", "42|paid", "43|shipped", "44|new");
    assertEqualToSource("orders");
    assertThat(destination().columns("orders")).isEqualTo(source().columns("orders"));
    assertThat(destination().primaryKey("orders")).containsExactly("id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "append"})
  @EveryBuild
  default void rowMissingFromTheSourceStaysWithAWarning(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 41");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), unchanged(2)).warned();

    assertOrders("41|paid", "42|pending", "43|shipped", "44|new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace", "append", "scd2"})
  default void emptySourceGivesAnEmptyTableThatFillsLater(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy).option("cursor", "modified_at");
    source().execute("delete from orders");

    sync(orders).counted().savedCursor(null);
    assertOrders();
    assertThat(destination().columns("orders")).containsSequence(source().columns("orders"));

    addOrder(44, "2001-01-01 00:00:00");
    sync(orders).counted(inserted(1));
    assertEqualToSource("orders");
  }

  @Test
  default void firstStrategyIsReplaceUnlessAKeyOrCursorIsSet() {
    Pipeline orders = givenOrders();

    sync(orders).usedStrategy("replace");
    sync(orders.option("destination_table", "keyed").option("key", "id")).usedStrategy("merge");
    sync(orders.option("destination_table", "timed").option("cursor", "modified_at"))
        .usedStrategy("merge");
  }

  @Test
  default void omittedStrategyIsTheLastOneUsed() {
    Pipeline orders = givenOrders();
    sync(orders.option("strategy", "merge")).counted(inserted(3));
    source().execute("delete from orders where id = 41");

    sync(orders).usedStrategy("merge").counted(unchanged(2));

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void unknownOptionOrStrategyIsWrongUsage() {
    Pipeline orders = givenOrders();

    assertWrongUsage(() -> orders.option("cursur", "modified_at").sync(), "cursur", "cursor");
    assertWrongUsage(() -> orders.option("strategy", "mirror").sync(), "mirror");

    assertThat(destination().tables()).isEmpty();
  }
}
