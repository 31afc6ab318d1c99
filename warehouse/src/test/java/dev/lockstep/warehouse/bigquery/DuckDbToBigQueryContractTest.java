package dev.lockstep.warehouse.bigquery;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.FewerTypesContract;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import dev.lockstep.warehouse.WarehouseContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

@RunsOnGivenServer("bigquery")
@Share(part = 13, of = 24, rotatesAll = true)
final class DuckDbToBigQueryContractTest extends SyncContract
    implements FewerTypesContract, WarehouseContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return BigQueryDatabase.create();
  }

  /** BigQuery forbids some characters in a column's name, and some starts. */
  @Test
  @Override
  public void oddNamesAreKeptAsNames() {
    source()
        .execute(
            "create table \"Odd Table\" (\"order\" integer primary key, \"AñoFiscal\" integer, \"a`b\\\" integer, \"x; drop table y\" integer, \"it's :cursor %s\" integer, _table_id integer)",
            "insert into \"Odd Table\" values (1, 2024, 1, 1, 1, 1), (2, 2025, 2, 2, 2, 2)");
    Pipeline odd = pipeline("Odd Table").option("cursor", "AñoFiscal");
    sync(odd).counted(inserted(2)).warned("\"x_ drop table y\"", "does not allow");
    source().execute("update \"Odd Table\" set \"a`b\\\" = 9 where \"order\" = 2");

    sync(odd).counted(updated(1));

    assertThat(destination().columns("Odd Table"))
        .containsExactly(
            "order", "AñoFiscal", "a_b_", "x_ drop table y", "it's :cursor %s", "f_table_id");
    assertRows("select * from \"Odd Table\"", "1|2024|1|1|1|1", "2|2025|9|2|2|2");
    sync(odd.option("destination_table", "odd$2025")).failed("odd$2025", "destination_table");
  }

  /** GoogleSQL compares no number with a text, so such a scope fails, and deletes nothing. */
  @Test
  @Override
  public void keylessScopeMeansOneThingThoughTheSidesWouldReadItDifferently() {
    source()
        .execute(
            "create table codes (code varchar(9))",
            "insert into codes values ('6'), ('10'), ('20'), ('3')");
    Pipeline codes = pipeline("codes").option("types", "code=integer");
    sync(codes).counted(inserted(4));
    source().execute("delete from codes where code in ('20', '3')");

    sync(codes.option("scope", "code > '5'")).failed("INT64, STRING");
    sync(codes.option("scope", "cast(code as int64) > 5")).counted(unchanged(2), deleted(1));

    assertRows("select code from codes", "6", "10", "3");
  }

  /** BigQuery allows no colon in a table's name. */
  @Test
  @Override
  public void initPrintsAFileThatRunsAsItIs() throws IOException {
    givenOrders();
    source().execute("create table \"no: key\" as select 1 as n");
    Path file = Files.writeString(folder().resolve("lockstep.yaml"), pipeline().init());

    List<SyncResult> tables =
        load(file).from(source().url()).option("destination", destination().url()).sync().tables();

    Outcome.of(tables.get(0)).failed("no: key", "destination_table");
    Outcome.of(tables.get(1)).counted(inserted(3));
  }
}
