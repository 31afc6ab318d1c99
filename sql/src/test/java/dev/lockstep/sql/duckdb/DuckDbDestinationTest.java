package dev.lockstep.sql.duckdb;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What only DuckDB has: names without case, and a memory budget. */
final class DuckDbDestinationTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Test
  void tablesThatDifferOnlyInCaseDoNotOverwriteEachOther() {
    source().execute("create table \"Ab\" as select 1 as id", "create table ab as select 2 as id");

    List<SyncResult> results = pipeline("Ab", "ab").sync().tables();

    Outcome.of(results.get(1)).failed("same destination table");
    assertRows("select id from ab", "1");
  }

  @Test
  void generatedColumnIsLeftToTheDestination() {
    source().execute("create table t as select 1 as id, 99 as twice");
    destination()
        .execute("create table t (id integer, twice integer generated always as (id * 2))");

    sync(pipeline("t")).counted(inserted(1)).warned("twice");

    assertRows("select * from t", "1|2");
  }

  @Test
  void defaultBudgetGrowsButOneThatWasSetDoesNot() {
    // One list cannot spill, and this one needs more than the usual budget.
    Pipeline hungry =
        Pipeline.to(destination().url())
            .tables("t")
            .option("query", "select len(list(i)) as n from range(20000000) as r(i)");

    sync(hungry.memory(256L << 20)).failed("--memory");
    sync(hungry).counted(inserted(1)).warned("more memory");

    assertRows("select n from t", "20000000");
  }

  @Test
  void spillsOfAKilledProcessGoButNoneOfThisOnes() throws IOException {
    Pipeline orders = givenOrders();
    Path spills =
        Files.createDirectory(Path.of(destination().url().replace("duckdb:", "") + ".tmp"));
    Path killed =
        Files.setLastModifiedTime(
            Files.createFile(spills.resolve("duckdb_temp_storage_DEFAULT-0.tmp")),
            FileTime.fromMillis(0));
    Path live = Files.createFile(spills.resolve("duckdb_temp_storage_DEFAULT-1.tmp"));

    Outcome.sync(orders).succeeded();

    assertThat(killed).doesNotExist();
    assertThat(live).exists();
  }

  @Test
  void sourceIsKnownByItsAddressOnlyIfItsNumberIsWithheld() {
    Pipeline orders = givenOrders();
    String failing =
        "create or replace function pg_catalog.pg_control_system(out system_identifier bigint) language plpgsql as 'begin raise %s; end'";
    source()
        .execute(
            "alter function pg_control_system rename to former",
            failing.formatted("query_canceled"));
    Outcome.sync(orders).failed("query_canceled");

    source().execute(failing.formatted("insufficient_privilege"));
    Outcome.sync(orders).succeeded();

    assertThat(destination().states().get(0).text()).contains("in cluster 127.0.0.1");
  }
}
