package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.FewerTypesContract;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.RowWrites;
import dev.lockstep.warehouse.WarehouseContract;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@RunsOnGivenServer("clickhouse")
@Share(part = 1, of = 12)
final class DuckDbToClickHouseContractTest extends SyncContract
    implements FewerTypesContract, WarehouseContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return ClickHouseDatabase.create();
  }

  /** A date in ClickHouse ends in 2299. The other types are in {@link ClickHouseValuesTest}. */
  @Test
  @Override
  public void valuesAtTheirLimitsArriveExactly() {
    source()
        .execute(
            "create table limits (id integer primary key, on_day date, at_time time)",
            "insert into limits values (1, '9999-12-31', '23:59:59.999999'), (2, '0001-01-01', '00:00:00')");

    sync(pipeline("limits")).failed("\"on_day\"", "2299", "id=1");
    assertTables();

    sync(pipeline("limits").option("types", "on_day=text")).counted(inserted(2));
    assertEqualToSource("limits");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, infinity",
    "timestamptz, -infinity",
    "date, 2300-01-01",
    "date, 1899-12-31"
  })
  @Override
  public void timeOutsideTheCalendarIsRefusedByName(String type, String value) {
    source()
        .execute(
            "create table events (id integer primary key, due " + type + ")",
            "insert into events values (7, '" + value + "')");

    sync(pipeline("events")).failed("\"due\"", "outside the years", "id=7");

    assertTables();
  }

  /** ClickHouse stores neither an interval nor a time of day, so a timestamp is the nearest. */
  @Test
  @Override
  public void textThatAnIntervalWouldRoundIsRefusedByName() {
    source()
        .execute(
            "create table terms (id integer primary key, span varchar(30))",
            "insert into terms values (1, '2025-01-01 00:00:00.1234567')");
    destination()
        .execute(
            "create table terms (id integer, span timestamp)",
            "insert into terms values (1, null)");

    sync(pipeline("terms").option("strategy", "merge")).failed("span", "00:00:00.1234567");

    assertRows("select * from terms", "1|NULL");
  }

  /** A state is never cut into parts here, but it can be longer than a statement is by default. */
  @Test
  @Override
  public void stateThatIsLongerThanOneValueIsKeptWholeAndShrinksAgain() {
    Endpoint endpoint = Endpoint.parse(destination().url(), folder());
    Commits commits = ClickHouseCatalog.open(ClickHouseAddress.parse(endpoint)).commits();
    Commits.Head head = new Commits.Head("long", 1, "\\'\"ñ\n".repeat(100_000));

    commits.commit("wide", Optional.empty(), head, RowWrites.NONE);

    assertThat(commits.head("wide")).contains(head);
  }
}
