package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Destination tables that the user made keep their shape and their own columns. */
interface UserTableContract extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"merge", "replace"})
  default void ownColumnsKeepTheirValues(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    destination()
        .execute(
            """
            create table orders (
              note varchar(20), modified_at timestamp, status text,
              id bigint primary key, created_at timestamp, customer_id bigint)
            """);
    sync(orders).counted(inserted(3));
    destination().execute("update orders set note = 'call back' where id = 42");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(2));

    assertEqualToSource("orders");
    assertRows("select id, note from orders", "41|NULL", "42|call back", "43|NULL", "44|NULL");
  }

  @Test
  default void columnsMatchWithoutRegardToCase() {
    Pipeline orders = givenOrders().option("key", "Id").option("columns", "id", "status");
    destination()
        .execute(
            "create table orders (\"ID\" integer, \"Status\" varchar(20))",
            "insert into orders values (42, 'new')");

    sync(orders).counted(inserted(2), updated(1));

    assertThat(destination().columns("orders")).containsExactly("ID", "Status");
    assertRows("select * from orders", "41|paid", "42|pending", "43|shipped");
  }

  @Test
  default void filledTableWithNoStateIsComparedAndGetsACursor() {
    Pipeline movements = givenMovements(3).option("cursor", "modified_at");
    destination()
        .execute(
            "create table movements (id integer, amount integer, modified_at timestamp)",
            "insert into movements values (2, -1, '2022-01-03'), (3, 30, '2022-01-04')");

    sync(movements)
        .counted(inserted(1), updated(1), unchanged(1))
        .savedCursor("2022-01-04T00:00:00");

    assertEqualToSource("movements");
  }

  @Test
  default void filledKeylessTableWithNoStateIsNotDuplicated() {
    source().execute("create table pings (n integer)", "insert into pings values (1), (1), (2)");
    destination().execute("create table pings (n integer)", "insert into pings values (1), (2)");

    sync(pipeline("pings").option("strategy", "append").option("cursor", "n"))
        .counted(inserted(1), unchanged(2));

    assertEqualToSource("pings");
  }

  @Test
  default void keyComesFromTheDestinationWhenTheSourceHasNone() {
    source()
        .execute(
            "create table stock (sku integer, units integer)",
            "insert into stock values (1, 5), (2, 6)");
    destination()
        .execute(
            "create table stock (sku integer primary key, units integer)",
            "insert into stock values (1, 0)");

    sync(pipeline("stock").option("strategy", "merge")).counted(inserted(1), updated(1));

    assertEqualToSource("stock");
  }

  @Test
  default void defaultedReplaceFillsAnEmptyTable() {
    Pipeline movements = givenMovements(3);
    destination()
        .execute("create table movements (id integer, amount integer, modified_at timestamp)");
    sync(movements).usedStrategy("replace").counted(inserted(3));
    source().execute("delete from movements where id = 1");

    sync(movements).counted(unchanged(2), deleted(1));

    assertRows("select sum(amount) from movements", "50");
  }
}
