package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Tables that are named with their schema. */
final class QualifiedNamesTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.sqlite(folder);
  }

  private Pipeline given(String schema) {
    source()
        .execute("create schema " + schema, "create table " + schema + ".dept as select 1 as id");
    return pipeline(schema + ".dept");
  }

  @Test
  void schemaIsNoPartOfTheDestinationsName() {
    Pipeline dept = given("hr");

    sync(dept).counted(inserted(1));
    sync(dept.option("destination_table", "raw_{table}")).counted(inserted(1));

    assertTables("dept", "raw_dept");
    Checked.check(dept).passed();
    assertThat(statusOf(toDestination().tables("hr.dept")).lastCheck()).isNotNull();
  }

  @Test
  void tableThatHasTheWholeNameKeepsIt() {
    Pipeline dept = given("hr");
    sync(dept.option("destination_table", "hr.dept")).counted(inserted(1));

    sync(dept).counted(unchanged(1));

    assertTables("hr.dept");
  }

  @Test
  void dotInATablesOwnNameStays() {
    source().execute("create table \"v1.events\" as select 1 as id");

    sync(pipeline("*")).counted(inserted(1));

    assertTables("v1.events");
  }

  @Test
  void secondTableOfThatNameIsRefused() {
    given("hr");
    given("sales");

    Outcome.of(pipeline("hr.dept", "sales.dept").sync().tables().get(1))
        .failed("hr.dept", "destination_table");
  }
}
