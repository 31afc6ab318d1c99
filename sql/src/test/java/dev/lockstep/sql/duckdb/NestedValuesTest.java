package dev.lockstep.sql.duckdb;

import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes inside structs, lists and maps. */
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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [1]                | [3000000000]        | [3000000000]
          {'a': 1}           | {'b': 'x', 'a': 2}  | {'a': 2, 'b': x}
          {'a': 1}           | {'b': 2}            | {'a': NULL, 'b': 2}
          {'a': 1, 'b': 2}   | {'B': 3}            | {'a': NULL, 'b': 3}
          map {'k': [1]}     | map {'k': [1.25]}   | {k=[1.25]}
          [{'n': 1.5::float}] | [{'n': 0.1::double}] | [{'n': 0.1}]
          """)
  void partsWidenAndFieldsMatchByName(String before, String after, String stored) {
    sync(given(before)).succeeded();
    Pipeline table = given(after);

    sync(table).counted(updated(1));

    assertRows("select v from t", stored);
    sync(table).counted(unchanged(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'a': '007'}", "{'a': 0.5::double}", "{'a': [1]}", "[1]"})
  void partOfAnotherFamilyIsRefused(String after) {
    sync(given("{'a': 1}")).succeeded();

    sync(given(after)).failed("\"v\"");

    assertRows("select v from t", "{'a': 1}");
  }

  @Test
  void doubleThatDuckDbPrintsAsTwiceItsValueIsToldFromThat() {
    sync(given("{'n': [pow(2, 81)]}")).succeeded();

    sync(given("{'n': [pow(2, 82)]}")).counted(updated(1));

    assertRows("select id from t where v.n[1] = pow(2, 82)", "1");
  }

  @Test
  void onlyAFieldThatTheSourceLosesIsWarnedOf() {
    sync(given("{'a': [1::bigint], 'b': 2}")).didNotWarn();

    sync(given("{'b': 2, 'a': [1]}")).counted(unchanged(1)).didNotWarn();
    sync(given("{'b': 2}")).counted(updated(1)).warnedOnly("\"v\"", "fields that the source lacks");
  }

  @Test
  void postgresArrayWidens() {
    try (TestDatabase postgres = TestDatabase.postgres()) {
      Pipeline table =
          Pipeline.to(postgres.url()).from(source().url()).tables("t").option("key", "id");
      given("[1]");
      sync(table).succeeded();
      given("[3000000000]");

      sync(table).counted(updated(1)).warned("bigint[]");

      assertThat(postgres.rows("select v from t")).containsExactly("{3000000000}");
    }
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
