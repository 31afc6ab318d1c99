package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.RowReceiver;
import dev.lockstep.SyncResult;
import dev.lockstep.TableStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** {@code status}, {@code history} and {@code show} report what the destination holds. */
interface RecordsContract extends Scenario {
  @Test
  default void tableThatNeverRanHasNoRecords() {
    Pipeline orders = givenOrders();
    destination().execute("create table unrelated (n integer)");

    assertThat(statusOf(orders))
        .extracting(
            TableStatus::table,
            TableStatus::strategy,
            TableStatus::cursor,
            TableStatus::loadedRows,
            TableStatus::lastRun)
        .containsExactly("orders", null, null, 0L, null);
    assertThat(orders.history(10)).isEmpty();
    assertThat(destination().tables()).containsExactly("unrelated");
  }

  @Test
  default void statusGivesTheCursorAndTheLastRunEvenIfItFailed() {
    Pipeline orders = givenSyncedOrders();
    source().execute("drop table orders");
    SyncResult failure = sync(orders).failed("orders").result();

    TableStatus status = statusOf(orders);

    assertThat(status.strategy()).isEqualTo("merge");
    assertThat(status.cursor()).isEqualTo("2025-05-19T14:00:00");
    SyncResult lastRun = requireNonNull(status.lastRun());
    assertThat(lastRun.runId()).isEqualTo(failure.runId());
    Outcome.of(lastRun).failed("orders");
  }

  @Test
  default void historyListsRunsNewestFirstUpToItsLimit() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    String second = sync(orders).succeeded().result().runId();
    String third = sync(orders).succeeded().result().runId();

    List<SyncResult> history = orders.history(10);

    assertThat(history).extracting(SyncResult::runId).hasSize(3).doesNotHaveDuplicates();
    Outcome.of(history.get(0)).counted(unchanged(1));
    Outcome.of(history.get(1)).counted(updated(1), unchanged(1)).savedCursor("2025-05-20T08:00:00");
    Outcome.of(history.get(2)).counted(inserted(3)).usedStrategy("merge");
    assertThat(orders.history(2)).extracting(SyncResult::runId).containsExactly(third, second);
  }

  @Test
  default void showStreamsRowsInKeyOrderUpToItsLimit() {
    Pipeline orders = givenOrders().option("columns", "id", "status");
    sync(orders).counted(inserted(3));
    source().execute("insert into orders (id) values (5)");
    sync(orders).counted(inserted(1), unchanged(3));
    List<String> shown = new ArrayList<>();

    orders.show(
        3,
        new RowReceiver() {
          @Override
          public void columns(
              String table, List<String> names, List<RowReceiver.Content> contents) {
            shown.add(table + " " + names + " " + contents);
          }

          @Override
          public void row(List<@Nullable String> values) {
            shown.add(values.toString());
          }
        });

    assertThat(shown)
        .containsExactly(
            "orders [id, status] [NUMBER, TEXT]", "[5, null]", "[41, paid]", "[42, pending]");
  }
}
