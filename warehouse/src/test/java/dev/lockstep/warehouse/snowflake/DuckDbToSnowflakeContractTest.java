package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Ability;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.FewerTypesContract;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.WarehouseContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@RunsOnGivenServer("snowflake")
@Share(part = 19, of = 24, rotatesAll = true)
final class DuckDbToSnowflakeContractTest extends SyncContract
    implements FewerTypesContract, WarehouseContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return SnowflakeDatabase.create();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "date; 2025-05-20; timestamp; 2025-05-19 14:00:00; 2025-05-20 00:00:00",
        "numeric(6,2); 9999.99; numeric(12,4); 1.2345; 9999.9900",
        "numeric(6,2); 9999.99; numeric(12,2); 123456.78; 9999.99",
        "integer; 5; bigint; 5000000000; 5",
        "varchar(3); abc; varchar(30); longer than before; abc"
      })
  void usersNarrowColumnKeepsItsValuesAsItWidens(
      String narrow, String stored, String wide, String added, String widened) {
    source()
        .execute(
            "create table prices (id integer primary key, measure " + wide + ")",
            "insert into prices values (1, '" + stored + "'), (2, '" + added + "')");
    destination()
        .execute(
            "create table prices (id integer, measure " + narrow + ")",
            "insert into prices values (1, '" + stored + "')");
    Pipeline prices = pipeline("prices").option("strategy", "merge");
    if (!stored.equals(widened)) {
      String error = sync(prices).failed("\"measure\"").result().error();
      destination().changeTypeByHand("prices", "measure", error);
    }

    sync(prices).counted(inserted(1), unchanged(1));

    assertRows("select * from prices", "1|" + widened, "2|" + added);
  }

  @Test
  void columnThatIsReplacedByHandKeepsItsKeyItsCommentAndNotNull() {
    source()
        .execute(
            "create table rates (shop integer, rate numeric(9,4), n integer, primary key (rate, shop))",
            "insert into rates values (1, 0.5, 1), (1, 0.1234, 2)");
    destination()
        .execute(
            "create table rates (shop integer, rate numeric(4,2) not null, n integer, primary key (rate, shop))",
            "alter table rates alter column rate comment 'it''s; $$ a \\ rate'",
            "insert into rates values (1, 0.5, 1)");

    changingType(
            Ability.CHANGE_OF_SCALE,
            "rates",
            "rate",
            () -> sync(pipeline("rates").option("strategy", "merge")))
        .counted(inserted(1), unchanged(1));

    assertEqualToSource("rates");
    assertThat(destination().primaryKey("rates")).containsExactly("rate", "shop");
    assertThat(destination().rows("describe table rates"))
        .anyMatch(
            column ->
                column.matches("RATE\\|.*\\|N\\|.*") && column.contains("|it's; $$ a \\ rate"));
  }
}
