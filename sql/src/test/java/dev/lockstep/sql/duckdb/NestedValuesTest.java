package dev.lockstep.sql.duckdb;

import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes inside structs and lists that DuckDB itself overlooks. */
final class NestedValuesTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  private Pipeline given(String value) {
    source().execute("create or replace table t as select 1 as id, " + value + " as v");
    return pipeline("t").option("key", "id");
  }

  /** A column of the destination's own has the row updated in place. */
  @ParameterizedTest
  @ValueSource(strings = {"%s", "{'a b': 1, 'c': {'span': %s}}", "{'list': [1], 'span': %s}"})
  void intervalChangesToOneThatDuckDbCallsEqual(String shape) {
    sync(given(shape.formatted("interval '1 month'"))).succeeded();
    destination().execute("alter table t add own int");
    Pipeline table = given(shape.formatted("interval '30 days'"));

    sync(table).counted(updated(1));

    assertEqualToSource("t");
    sync(table).counted(unchanged(1));
  }
}
