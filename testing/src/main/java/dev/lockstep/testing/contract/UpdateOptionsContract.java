package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options that limit which rows and columns an update touches. */
interface UpdateOptionsContract extends Scenario {
  private Pipeline givenMergedOrders(String option, String... values) {
    Pipeline orders = givenOrders().option("strategy", "merge").option(option, values);
    sync(orders).counted(inserted(3));
    return orders;
  }

  @Test
  default void excludedColumnKeepsItsOldValueAndIsNoChange() {
    Pipeline orders = givenMergedOrders("merge_exclude_columns", "created_at");
    source().execute("update orders set created_at = '2025-06-01 00:00:00'");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(2));

    assertRows(
        "select id, status, created_at from orders",
        "41|paid|2025-05-01 09:00:00",
        "42|paid|2025-05-02 09:00:00",
        "43|shipped|2025-05-03 09:00:00",
        "44|new|2025-05-04 09:00:00");
  }

  @Test
  default void onlyListedColumnsAreUpdated() {
    Pipeline orders = givenMergedOrders("merge_update_columns", "STATUS", "modified_at");
    source().execute("update orders set customer_id = 1");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(2));

    assertRows(
        "select id, customer_id, status, modified_at from orders",
        "41|7001|paid|2025-05-17 10:00:00",
        "42|7001|paid|2025-05-20 08:00:00",
        "43|7002|shipped|2025-05-19 14:00:00");
  }

  @Test
  default void mergeColumnsThatCannotApplyAreWrongUsage() {
    Pipeline orders = givenOrders().option("merge_exclude_columns", "created_at");

    assertWrongUsage(
        () -> orders.option("strategy", "delete+insert").sync(), "merge_exclude_columns");
    assertWrongUsage(
        () -> orders.option("strategy", "merge").option("merge_update_columns", "status").sync(),
        "merge_update_columns",
        "merge_exclude_columns");

    assertThat(destination().tables()).isEmpty();
  }

  @Test
  default void rowThatFailsUpdateWhenIsSkipped() {
    Pipeline orders =
        givenMergedOrders("update_when", "target.status <> 'shipped' and source.status <> 'void'");
    changeOrder(41, "void", "2025-05-20 08:00:00");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    changeOrder(43, "pending", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), skipped(2));

    assertOrders("41|paid", "42|paid", "43|shipped", "44|new");
  }

  @Test
  default void updateWhenThatIsNullSkipsTheRow() {
    Pipeline orders = givenMergedOrders("update_when", "source.modified_at > target.modified_at");
    source().execute("update orders set status = 'paid', modified_at = null where id = 42");

    sync(orders).counted(skipped(1), unchanged(2));

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  @ParameterizedTest
  @CsvSource({"merge, target", "delete+insert, DBT_INTERNAL_DEST"})
  default void rowsWithinIncrementalPredicatesAreMatched(String strategy, String alias) {
    Pipeline orders =
        givenSyncedOrders()
            .option("strategy", strategy)
            .option(
                "incremental_predicates",
                alias + ".created_at >= '2025-05-02'",
                alias + ".id = 42 or " + alias + ".id = 43");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(1));

    assertEqualToSource("orders");
  }

  @Test
  default void readingEverythingAgainSearchesBeyondIncrementalPredicates() {
    Pipeline orders = givenSyncedOrders().option("incremental_predicates", "target.id >= 43");

    Outcome.fullRefresh(orders).counted(unchanged(3));
    orders.resetState();
    sync(orders).counted(unchanged(3));

    assertEqualToSource("orders");
  }

  @Test
  default void keyOutsideIncrementalPredicatesIsUpdated() {
    Pipeline orders = givenSyncedOrders().option("incremental_predicates", "target.id >= 42");
    changeOrder(41, "refunded", "2025-05-20 08:00:00");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(2), unchanged(1));

    assertEqualToSource("orders");
  }
}
