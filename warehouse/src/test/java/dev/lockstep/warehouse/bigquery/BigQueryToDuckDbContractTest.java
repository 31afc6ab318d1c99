package dev.lockstep.warehouse.bigquery;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.DatabaseContract;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.WarehouseSourceContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The cases that are overridden need a type, a name or a statement that BigQuery lacks. */
@RunsOnGivenServer("bigquery")
@Share(part = 14, of = 24, rotatesAll = true)
final class BigQueryToDuckDbContractTest extends SyncContract
    implements DatabaseContract, WarehouseSourceContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return BigQueryDatabase.create();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Test
  @Override
  public void intervalThatOnlyLooksEqualIsUpdatedInPlace() {
    source().execute("create table terms as select 1 as id, interval 1 month as span");
    Pipeline terms = pipeline("terms").option("key", "id");
    sync(terms).counted(inserted(1));
    source().execute("update terms set span = interval 30 day");

    sync(terms).counted(updated(1));

    assertRows("select span from terms", "0-0 30 0:0:0");
  }

  @Test
  @Override
  public void intervalsAndJsonCompareByText() {
    source().execute("create table terms as select 1 as id, json '[9007199254740992]' as doc");
    Pipeline terms = pipeline("terms").option("key", "id");
    sync(terms).counted(inserted(1));
    source().execute("update terms set doc = json '[9007199254740993]'");

    sync(terms).counted(updated(1));

    assertRows("select doc from terms", "[9007199254740993]");
  }

  @Test
  @Override
  public void oddNamesAreKeptAsNames() {
    source()
        .execute(
            "create table \"Odd Table\" (\"order\" integer primary key, \"AñoFiscal\" integer, \"it's :cursor %s\" integer)",
            "insert into \"Odd Table\" values (1, 2024, 1), (2, 2025, 2)");
    Pipeline odd = pipeline("Odd Table").option("cursor", "AñoFiscal");
    sync(odd).counted(inserted(2));
    source().execute("update \"Odd Table\" set \"it's :cursor %s\" = 9 where \"order\" = 2");

    sync(odd).counted(updated(1));

    assertEqualToSource("Odd Table");
  }

  @Test
  @Override
  public void snakeCaseRenamesTablesAndColumnsAndOptionsTakeEitherName() {
    source().execute("create table \"OrderLines\" as select 1 as \"LineID\", 5 as \"Unit Price\"");

    sync(pipeline("Order*").option("naming", "snake_case").option("key", "line_id"))
        .counted(inserted(1));

    assertRows("select line_id, unit_price from order_lines", "1|5");
  }

  @Test
  @Override
  public void initPrintsAFileThatRunsAsItIs() throws IOException {
    givenOrders();
    String text = pipeline().init();
    Path file = Files.writeString(folder().resolve("lockstep.yaml"), text);

    sync(load(file).from(source().url()).option("destination", destination().url()))
        .counted(inserted(3));

    assertThat(text).contains("# 3 rows.").doesNotContain(FakeBigQuery.TOKEN);
  }

  @Test
  @Override
  public void narrowedSourceNeverNarrowsTheDestination() {
    String create = "create table prices (id integer primary key, measure numeric(%s))";
    source().execute(create.formatted("12,4"), "insert into prices values (1, '1.2345')");
    Pipeline prices = pipeline("prices").option("strategy", "merge");
    sync(prices).counted(inserted(1));
    source()
        .execute(
            "drop table prices", create.formatted("6,2"), "insert into prices values (2, 7.25)");

    sync(prices).counted(inserted(1));

    assertRows("select * from prices", "1|1.2345", "2|7.2500");
  }

  @Test
  void listElementIsAChange() {
    assertListElementIsAChange("array<integer>", "3");
  }
}
