package dev.lockstep.sql.duckdb;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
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
}
