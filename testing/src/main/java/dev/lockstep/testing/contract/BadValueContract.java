package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.heal;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.nulled;
import static dev.lockstep.testing.contract.Outcome.rejected;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;

/**
 * {@code types} gives a column its type, and {@code on_bad_value} decides about what does not fit.
 */
interface BadValueContract extends Scenario {
  private Pipeline givenStock(String rows) {
    source()
        .execute(
            "create table stock (id integer primary key, units varchar(12), revision integer)");
    refill("stock", rows);
    return pipeline("stock").option("key", "id").option("types", "units=decimal(6,2)");
  }

  @Test
  default void declaredTypeIsNeverWidenedAndABadValueIsNamedWithItsKey() {
    Pipeline stock = givenStock("(1, '1.25', 1), (2, 'seven', 2)");
    sync(stock).failed("units", "seven", "id=2", "on_bad_value");
    assertTables();
    refill("stock", "(1, '1.25', 1), (2, '1.125', 2)");
    sync(stock).failed("units", "1.125", "id=2");

    sync(stock.option("on_bad_value", "set_null"))
        .counted(inserted(2), nulled(1))
        .warned("units", "1.125", "id=2");

    assertRows("select id, units from stock", "1|1.25", "2|NULL");
    check(stock.option("on_bad_value", "set_null"))
        .waits()
        .warned("NULL in place of a bad value", "id=2");
    refill("stock", "(1, 'x', 1), (2, '2.25', 2)");
    repair(stock.option("on_bad_value", "set_null")).counted(updated(2), nulled(1)).warned("id=1");
  }

  @Test
  default void largeNumberThatWouldChangeBetweenFloatAndIntegerIsRefused() {
    source()
        .execute(
            "create table stock (id integer primary key, weight double precision, units bigint)");
    Pipeline stock = pipeline("stock").option("types", "weight=bigint", "units=double");

    // 2^60 is 1152921504606846976, and as a float it prints as 1.152921504606847e18.
    refill("stock", "(1, 1152921504606846976, 1)");
    sync(stock).failed("weight", "id=1");
    refill("stock", "(1, null, 1152921504606847000)");
    sync(stock).failed("units", "id=1");
  }

  @Test
  default void wholeNumberThatOnlyPrintsLikeAFloatIsABadValue() {
    source()
        .execute(
            "create table stock (id integer primary key, units decimal(29,0), cost decimal(29,2), code varchar(40), weight double precision)",
            """
            insert into stock values (1, 1152921504606847000, 72057594037927940, '72057594037927940', 1152921504606846976),
              (2, 123456789012345, -123456789012345, '-1152921504606847000', 1e23),
              (3, 9007199254740994, 0.1, '6.02e23', 9007199254740994),
              (4, -10000000000000, 5000000000, '10000000000000000000000', 1e20),
              (5, 40000000000000, -160000000000000, '-80000000000000000000000', 4e22)""",
            "update stock set units = units * 1000000000, cost = cost * 1000000000 where id in (2, 4, 5)");

    sync(pipeline("stock")
            .option("types", "units=double", "cost=double", "code=double", "weight=decimal(29,0)")
            .option("on_bad_value", "set_null"))
        .succeeded();

    assertRows("select id from stock where units is null", "1", "2");
    assertRows("select id from stock where cost is null", "1", "2");
    assertRows("select id from stock where code is null", "1", "2");
    assertRows("select id from stock where weight is null", "1", "2");
  }

  @Test
  default void keyAndVersionAreNeverSetToNull() {
    Pipeline stock = givenStock("(1, '1.25', 1), (2, 'seven', 2)").option("key", "units");

    sync(stock.option("on_bad_value", "set_null")).failed("seven", "cannot be set");
    sync(stock.option("key", "id").option("version", "units").option("on_bad_value", "set_null"))
        .failed("seven", "cannot be set");

    refill("stock", "(1, '1.25', 1), (2, 'seven', 2), (3, '3.25', 3)");
    Pipeline keeping = stock.option("on_bad_value", "quarantine").option("cursor", "revision");
    sync(keeping).counted(inserted(2), rejected(1));
    source().execute("delete from stock where id = 1");
    heal(keeping).failed(missing(1), Checked.healed(1));
  }

  @Test
  default void onlyTheNewestVersionOfAKeyDecidesWhetherItIsRejected() {
    source()
        .execute(
            "create table stock (id integer, units varchar(12), revision integer)",
            "insert into stock values (1, '1.25', 1)");
    Pipeline stock =
        pipeline("stock")
            .option("key", "id")
            .option("version", "revision")
            .option("types", "units=decimal(6,2)")
            .option("delete_when", "revision = 2")
            .option("on_bad_value", "quarantine");
    sync(stock).counted(inserted(1));
    refill("stock", "(1, '1.25', 2), (1, 'seven', 3), (2, 'seven', 3), (2, '2.25', 4)");

    sync(stock).counted(inserted(1), skipped(1), rejected(2));

    assertRows("select id, units from stock", "1|1.25", "2|2.25");
    check(stock).failed(stale(1));
  }

  @Test
  default void groupIsHeldBackWhole() {
    Pipeline stock =
        givenStock("(1, '1.25', 1), (2, '2.25', 1), (3, '3.25', 2)")
            .option("strategy", "delete+insert")
            .option("key", "revision")
            .option("replace_groups", "true")
            .option("on_bad_value", "quarantine");
    sync(stock).counted(inserted(3));
    refill("stock", "(1, '1.75', 1), (2, 'seven', 1), (3, '3.25', 2)");

    heal(stock).failed(missing(2));
    sync(stock).counted(unchanged(1), rejected(2));

    assertRows("select units from stock", "1.25", "2.25", "3.25");
  }

  @Test
  default void quarantinedRowSaysWhyAndItsStoredSelfIsNoOrphan() {
    Pipeline stock =
        givenStock("(1, '1.25', 1), (2, '2.25', 1), (3, '3.25', 1)")
            .option("strategy", "replace")
            .option("on_bad_value", "quarantine");
    sync(stock).counted(inserted(3));
    assertTables("stock");
    refill("stock", "(1, '1.75', 2), (2, 'seven', 2), (4, '99999', 2)");
    Outcome.Count[] counts = {updated(1), rejected(2), deleted(1)};

    Planned.plan(stock).outcome().counted(counts);
    sync(stock).counted(counts).warned("2 rows", "stock_quarantine");
    sync(stock).counted(unchanged(1), rejected(2));
    heal(stock).failed(stale(1), missing(1)).warned("bad value");
    repair(stock).counted(unchanged(1), rejected(2));

    assertRows("select id, units from stock", "1|1.75", "2|2.25");
    assertRows("select id, revision from stock_quarantine", "2|2", "4|2");
    assertThat(destination().rows("select quarantine_reason from stock_quarantine where id = '2'"))
        .singleElement()
        .asString()
        .contains("\"units\" holds \"seven\"");
  }

  @Test
  @EveryBuild
  default void markerDeletesWhateverItsOtherValues() {
    Pipeline stock =
        givenStock("(1, '1.25', 1), (2, '2.25', 1)")
            .option("on_bad_value", "quarantine")
            .option("delete_when", "revision = 9");
    sync(stock).counted(inserted(2));
    refill("stock", "(1, 'gone', 9), (2, 'seven', 2)");

    sync(stock).counted(skipped(1), deleted(1), rejected(1));

    assertRows("select id, units from stock", "2|2.25");
  }
}
