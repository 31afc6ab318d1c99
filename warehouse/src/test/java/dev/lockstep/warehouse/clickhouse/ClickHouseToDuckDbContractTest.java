package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.DatabaseContract;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.WarehouseSourceContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

@RunsOnGivenServer("clickhouse")
@Share(part = 2, of = 24, rotatesAll = true)
final class ClickHouseToDuckDbContractTest extends SyncContract
    implements DatabaseContract, WarehouseSourceContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return ClickHouseDatabase.create();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  /** ClickHouse casts NULL only to a type that is Nullable. */
  @Test
  @Override
  public void cursorParameterIsNullAtFirstAndThenTheLowerBound() {
    givenOrders();
    Pipeline bounds =
        pipeline("bounds")
            .option("key", "id")
            .option("cursor", "modified_at")
            .option(
                "query",
                """
        select id, modified_at, cast(:cursor as Nullable(DateTime)) as bound from orders
        where :cursor is null or modified_at >= :cursor or id = 41""");

    sync(bounds).counted(inserted(3));
    sync(bounds).counted(updated(2));

    assertRows(
        "select id, bound from bounds",
        "41|2025-05-19 13:00:00+00",
        "42|NULL",
        "43|2025-05-19 13:00:00+00");
  }

  /** These are the limits of ClickHouse's own types. */
  @Test
  @Override
  public void valuesAtTheirLimitsArriveExactly() {
    source()
        .execute(
            "CREATE TABLE limits (id UInt64, amount Decimal(38, 10), on_day Date32, moment DateTime64(6, 'UTC')) ENGINE = MergeTree PRIMARY KEY id",
            """
        INSERT INTO limits VALUES
          (18446744073709551615, '9999999999999999999999999999.9999999999', '2299-12-31', '9999-12-31 23:59:59.999999'),
          (0, '-9999999999999999999999999999.9999999999', '1900-01-01', '1969-12-31 23:59:59.999999')""");

    sync(pipeline("limits")).counted(inserted(2));
    sync(pipeline("limits")).counted(unchanged(2));

    assertEqualToSource("limits");
  }

  @Test
  void listElementIsAChange() {
    assertListElementIsAChange("Array(Nullable(Int32)) not null", "null");
  }
}
