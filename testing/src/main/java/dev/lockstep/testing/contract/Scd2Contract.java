package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/** {@code scd2} keeps every version of a row, with the time during which it held. */
interface Scd2Contract extends Scenario {
  private Pipeline givenOrderHistory() {
    return givenOrders().option("strategy", "scd2");
  }

  private void assertHistory(String... expected) {
    assertRows(
        "select id, status, case when valid_to is null then 'open' else 'closed' end from orders",
        expected);
  }

  @Test
  default void historyTableHasValidityColumnsAndTheirKey() {
    sync(givenOrderHistory()).counted(inserted(3));

    assertThat(destination().primaryKey("orders")).containsExactly("id", "valid_from");
    assertThat(destination().columns("orders")).hasSize(7).endsWith("valid_from", "valid_to");
    String zoned = destination().zonedTimeType();
    assertThat(destination().types("orders")).endsWith(zoned, zoned);
    assertRows("select count(distinct valid_from), count(valid_to) from orders", "1|0");
  }

  @Test
  default void changedRowClosesWhereItsNextVersionOpens() {
    Pipeline orders = givenOrderHistory();
    sync(orders).counted(inserted(3));
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    sync(orders).counted(updated(1), unchanged(2));
    changeOrder(42, "pending", "2025-05-18 12:00:00");

    sync(orders).counted(updated(1), unchanged(2));

    assertHistory(
        "41|paid|open",
        "42|pending|closed",
        "42|paid|closed",
        "42|pending|open",
        "43|shipped|open");
    assertRows(
        """
        select earlier.status, later.status
        from orders earlier join orders later
          on later.id = earlier.id and later.valid_from = earlier.valid_to
        where earlier.valid_from < earlier.valid_to
        """,
        "pending|paid",
        "paid|pending");
  }

  @Test
  @EveryBuild
  default void absentRowIsClosedOnceAndReopensAsANewVersion() {
    Pipeline orders = givenOrderHistory();
    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(4));
    source().execute("delete from orders where id = 44");

    sync(orders).counted(unchanged(3), deleted(1));
    sync(orders).counted(unchanged(3));
    addOrder(44, "2025-05-20 09:00:00");
    sync(orders).counted(inserted(1), unchanged(3));

    assertHistory(
        "41|paid|open", "42|pending|open", "43|shipped|open", "44|new|closed", "44|new|open");
  }

  @Test
  @EveryBuild
  default void withACursorOnlyAFullRefreshClosesAbsentRows() {
    Pipeline orders = givenOrderHistory().option("cursor", "modified_at");
    sync(orders).counted(inserted(3));
    source().execute("delete from orders where id = 43");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1));
    assertHistory("41|paid|open", "42|pending|closed", "42|paid|open", "43|shipped|open");

    fullRefresh(orders).counted(unchanged(2), deleted(1));
    assertHistory("41|paid|open", "42|pending|closed", "42|paid|open", "43|shipped|closed");
  }

  @Test
  @EveryBuild
  default void deleteMarkerClosesTheCurrentVersion() {
    Pipeline orders = givenOrderHistory().option("delete_when", "status = 'void'");
    sync(orders).counted(inserted(3));
    changeOrder(42, "void", "2025-05-20 08:00:00");

    sync(orders).counted(unchanged(2), skipped(1), deleted(1));

    assertHistory("41|paid|open", "42|pending|closed", "43|shipped|open");
  }

  @Test
  @EveryBuild
  default void emptySourceClosesNoVersionWithoutAllowShrink() {
    Pipeline orders = givenOrderHistory();
    sync(orders).counted(inserted(3));
    source().execute("delete from orders");

    sync(orders).failed("allow_shrink");

    assertHistory("41|paid|open", "42|pending|open", "43|shipped|open");
  }
}
