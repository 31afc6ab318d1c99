package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.beforeApplying;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The destination gains columns and widens; a value that it would change is refused. */
interface SchemaGrowthContract extends Scenario {
  private Pipeline givenPrices(String sourceType, String value) {
    source()
        .execute(
            "create table prices (id integer primary key, measure " + sourceType + ")",
            "insert into prices values (1, '" + value + "')");
    return pipeline("prices").option("strategy", "merge");
  }

  @Test
  default void dateThatGainsATimeIsWidened() {
    Pipeline prices = givenPrices("timestamp", "2025-05-19 14:00:00");
    // Another program's Delta table takes a timestamp only if its protocol already has them.
    destination().execute("create table prices (id integer, measure date, noted timestamp)");

    Outcome outcome =
        changingType(Ability.CHANGE_TO_TIMESTAMP, "prices", "measure", () -> sync(prices));

    if (!destination().lacks(Ability.CHANGE_TO_TIMESTAMP)) {
      outcome.warned("measure", "widened");
    }
    outcome.counted(inserted(1));
    assertRows("select measure from prices", "2025-05-19 14:00:00");
  }

  @Test
  default void newColumnIsFilledEvenIfItIsNeverUpdated() {
    Pipeline orders =
        givenOrders().option("cursor", "modified_at").option("merge_update_columns", "status");
    sync(orders).counted(inserted(3));
    source().execute("alter table orders add column points integer default 5");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(3));

    assertRows("select id, status, points from orders", "41|paid|5", "42|paid|5", "43|shipped|5");
  }

  @Test
  default void newColumnIsAddedAndOldRowsAreFilled() {
    Pipeline orders = givenSyncedOrders();
    source().execute("alter table orders add column channel varchar(9) default 'web'");

    sync(orders).counted(updated(3));
    sync(orders).counted(unchanged(1));

    assertRows("select id, channel from orders", "41|web", "42|web", "43|web");
  }

  @Test
  default void fillingANewColumnKeepsTheDestinationsOwn() {
    Pipeline prices = givenPrices("integer", "5");
    destination()
        .execute(
            "create table prices (id integer primary key, measure integer, note varchar(9))",
            "insert into prices values (1, 5, 'mine')");
    source().execute("alter table prices add column unit varchar(9) default 'kg'");

    sync(prices).counted(updated(1));

    assertRows("select id, measure, note, unit from prices", "1|5|mine|kg");
  }

  @Test
  default void backfillIsStillOwedAfterAnInterruptedRun() {
    Pipeline orders = givenSyncedOrders();
    source().execute("alter table orders add column channel varchar(9) default 'web'");
    sync(beforeApplying(orders, Steps.INTERRUPT)).failed();

    sync(orders).counted(updated(3));

    assertEqualToSource("orders");
  }

  @Test
  default void columnDroppedFromTheSourceStays() {
    Pipeline prices = givenPrices("integer", "5");
    sync(prices).counted(inserted(1));
    source().execute("alter table prices drop column measure", "insert into prices values (2)");

    sync(prices).counted(inserted(1), unchanged(1));

    assertRows("select * from prices", "1|5", "2|NULL");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "numeric(6,2); 9999.99; numeric(12,4); 1.2345; 9999.9900",
        "integer; 5; bigint; 5000000000; 5",
        "varchar(3); abc; varchar(30); longer than before; abc"
      })
  default void columnWidensForAValueThatNeedsIt(
      String narrow, String first, String wide, String second, String firstWidened) {
    Pipeline prices = givenPrices(narrow, first);
    sync(prices).counted(inserted(1));
    source()
        .execute(
            "alter table prices alter column measure type " + wide,
            "insert into prices values (2, '" + second + "')");

    Outcome outcome =
        first.equals(firstWidened)
            ? sync(prices)
            : changingType(Ability.CHANGE_OF_SCALE, "prices", "measure", () -> sync(prices));

    outcome.counted(inserted(1), unchanged(1));
    assertRows("select * from prices", "1|" + firstWidened, "2|" + second);
  }

  @Test
  default void narrowedSourceNeverNarrowsTheDestination() {
    Pipeline prices = givenPrices("numeric(12,4)", "1.2345");
    sync(prices).counted(inserted(1));
    source().execute("alter table prices alter column measure type numeric(6,2)");
    refill("prices", "(2, 7.25)");

    sync(prices).counted(inserted(1));

    assertRows("select * from prices", "1|1.2345", "2|7.2500");
  }

  @Test
  default void narrowerColumnStaysWhileItsValuesFit() {
    Pipeline prices = givenPrices("numeric(12,4)", "1.25");
    destination().execute("create table prices (id integer primary key, measure numeric(6,2))");

    sync(prices).counted(inserted(1));
    sync(prices).counted(unchanged(1));

    assertRows("select * from prices", "1|1.25");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "varchar(19); 2025-05-19 14:00:00; date",
        "varchar(9); 007; integer",
        "varchar(9); 007; double precision",
        "varchar(19); 9007199254740993; double precision",
        "double precision; 2.5; integer",
        "varchar(9); 1_0; double precision",
        "varchar(19); 2016-12-31 23:59:60; timestamp",
        "varchar(9); seven; integer"
      })
  default void valueThatTheColumnWouldChangeIsRefusedByName(
      String sourceType, String value, String destinationType) {
    Pipeline prices = givenPrices(sourceType, value);
    destination().execute("create table prices (id integer, measure " + destinationType + ")");
    sync(prices).failed("measure");
    assertRows("select * from prices");
    assertTables("prices");

    destination().execute("insert into prices values (1, null)");
    sync(prices).failed("measure");
    assertRows("select * from prices", "1|NULL");
  }
}
