package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.FewerTypesContract;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.WarehouseSourceContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@RunsOnGivenServer("snowflake")
@Share(part = 20, of = 24, rotatesAll = true)
final class SnowflakeToDuckDbContractTest extends SyncContract
    implements FewerTypesContract, WarehouseSourceContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return SnowflakeDatabase.create();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  /** A VARIANT is the nearest that it has. */
  @Test
  @Override
  public void intervalsAndJsonCompareByText() {
    source()
        .execute(
            "create table terms (id integer primary key, doc variant)",
            "insert into terms select 1, try_parse_json('[9007199254740992]')");
    Pipeline terms = pipeline("terms").option("strategy", "merge");
    sync(terms).counted(inserted(1));
    source().execute("update terms set doc = try_parse_json('[9007199254740993]')");

    sync(terms).counted(updated(1));

    assertRows("select * from terms", "1|[9007199254740993]");
  }

  /** Snowflake has no infinite times, but it can count past the year 9999. */
  @ParameterizedTest
  @CsvSource({"timestamp, 9999-12-31 12:00:00"})
  @Override
  public void timeOutsideTheCalendarIsRefusedByName(String type, String value) {
    source()
        .execute(
            "create table events (id integer primary key, due " + type + ")",
            "insert into events select 7, dateadd(day, 1, cast('%s' as %s))"
                .formatted(value, type));

    sync(pipeline("events")).failed("\"due\"", "9999", "id=7");

    assertTables();
  }

  /** A BIGINT is a decimal there, which fits a float that prints the same digits. */
  @Test
  @Override
  public void largeNumberThatWouldChangeBetweenFloatAndIntegerIsRefused() {
    source()
        .execute(
            "create table stock (id integer primary key, weight double precision, units number(19,0))");
    Pipeline stock = pipeline("stock").option("types", "weight=bigint", "units=double");

    refill("stock", "(1, 1152921504606846976, 1)");
    sync(stock).failed("weight", "id=1");
    refill("stock", "(1, null, 1152921504606847000)");
    sync(stock).failed("units", "id=1");
  }

  @Test
  @Override
  public void nullsEmptyTextAndListElementsAreChangesButNanIsNot() {
    WarehouseSourceContract.super.nullsEmptyTextAndListElementsAreChangesButNanIsNot();
  }
}
