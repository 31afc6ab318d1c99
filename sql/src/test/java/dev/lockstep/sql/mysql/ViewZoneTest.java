package dev.lockstep.sql.mysql;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The test server's zone is -03:00. */
final class ViewZoneTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }

  @ParameterizedTest
  @CsvSource({
    "source_table, daily",
    "types, at=timestamptz",
    "query, select * from daily where :cursor is null or at >= :cursor"
  })
  void viewGivesTheServersDaysAndExactInstants(String option, String value) {
    MariaDbDatabase mysql = (MariaDbDatabase) source();
    mysql.executeOwn(
        "create table t (id int primary key, at timestamp(6) null)",
        "create view daily as select id, at, date(at) as day from t",
        "set time_zone = '+00:00'",
        "insert into t values (1, '2025-03-02 01:00:00.25')");
    Pipeline daily =
        pipeline("daily")
            .option("key", "id")
            .option("cursor", "at")
            .option("lookback", "0")
            .option(option, value);

    assertThat(sync(daily).counted(inserted(1)).result().cursor())
        .startsWith("2025-03-02T01:00:00.25");
    mysql.executeOwn("set time_zone = '+00:00'", "insert into t values (2, '2025-03-02 03:00:00')");
    sync(daily).counted(inserted(1), unchanged(1));

    assertRows(
        "select id, at at time zone 'UTC', day from daily",
        "1|2025-03-02 01:00:00.25|2025-03-01",
        "2|2025-03-02 03:00:00|2025-03-02");
    check(daily).passed();
  }
}
