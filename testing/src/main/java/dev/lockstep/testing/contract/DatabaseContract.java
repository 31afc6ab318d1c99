package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** For two databases: what rests on views, indexes and a type for intervals. */
public interface DatabaseContract extends RequiredColumnContract, ColumnDefaultContract {
  @Test
  default void viewThatFailsHalfwayChangesNothing() {
    source()
        .execute(
            """
            create table raw as
            select i as id, cast(i as varchar) as amount from generate_series(1, 5000) as series(i)
            """,
            "create view parsed as select id, cast(amount as integer) as amount from raw");
    Pipeline parsed = pipeline("parsed").option("allow_shrink", "true");
    sync(parsed).counted(inserted(5000));
    source().execute("update raw set amount = case when id = 4500 then 'oops' else '0' end");

    sync(parsed).failed("oops");

    assertRows("select count(*), min(amount) from parsed", "5000|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "replace"})
  default void indexedTableKeepsItsIndexAndItsOwnColumns(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    destination()
        .execute(
            """
            create table orders (
              note varchar(20) not null default 'none', modified_at timestamp, status text,
              id bigint primary key, created_at timestamp, customer_id bigint)
            """);
    boolean isIndexed = !destination().lacks(Ability.INDEXES);
    if (isIndexed) {
      destination().execute("create index orders_by_status on orders (status)");
    }
    sync(orders).counted(inserted(3));
    destination().execute("update orders set note = 'call back' where id = 42");
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    addOrder(44, "2025-05-20 09:00:00");

    sync(orders).counted(inserted(1), updated(1), unchanged(2));

    assertEqualToSource("orders");
    assertRows("select id, note from orders", "41|none", "42|call back", "43|none", "44|none");
    if (isIndexed) {
      assertThat(destination().tablesIndexedBy("orders_by_status")).containsExactly("orders");
    } else {
      assertThat(destination().primaryKey("orders")).containsExactly("id");
    }
  }

  @Test
  default void viewFollowsAReplacedTable() {
    Pipeline movements = givenMovements(3);
    destination()
        .execute(
            "create table movements (id integer, amount integer, modified_at timestamp)",
            "create view total as select sum(amount) as amount from movements");
    sync(movements).usedStrategy("replace").counted(inserted(3));
    source().execute("delete from movements where id = 1");

    sync(movements).counted(unchanged(2), deleted(1));

    assertRows("select amount from total", "50");
  }

  @Test
  default void textThatAnIntervalWouldRoundIsRefusedByName() {
    source()
        .execute(
            "create table terms (id integer primary key, span varchar(30))",
            "insert into terms values (1, '0.1234567 seconds')");
    destination().execute("create table terms (id integer, span interval)");
    Pipeline terms = pipeline("terms").option("strategy", "merge");
    sync(terms).failed("span");
    assertRows("select * from terms");
    assertTables("terms");

    destination().execute("insert into terms values (1, null)");
    sync(terms).failed("span");
    source().execute("update terms set span = '1.7 years'");
    sync(terms).failed("span");
    assertRows("select * from terms", "1|NULL");
  }

  @Test
  default void keyOutsideIncrementalPredicatesIsUpdatedWhereNoIndexCanTell() {
    destination()
        .execute("create table orders (id integer, status varchar(20), modified_at timestamp)");
    Pipeline orders =
        givenOrders()
            .option("cursor", "modified_at")
            .option("columns", "id", "status", "modified_at")
            .option("incremental_predicates", "target.id >= 42");
    sync(orders).counted(inserted(3));
    changeOrder(41, "refunded", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(1));

    assertOrders("41|refunded", "42|pending", "43|shipped");
  }
}
