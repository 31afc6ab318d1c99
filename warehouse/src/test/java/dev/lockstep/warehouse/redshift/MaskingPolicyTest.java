package dev.lockstep.warehouse.redshift;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes to a table whose column {@code email} reads as stars, which the catalog does not tell. */
final class MaskingPolicyTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return RedshiftDatabase.standIn();
  }

  /**
   * The rows lie in a child table, which keeps what was last written to email in another column.
   */
  private void givenMaskedPeople(String columns, String rows) throws SQLException {
    try (Connection connection = destination().connect();
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          create table people (%s);
          create table unmasked (real_email text) inherits (people);
          create function mask() returns trigger language plpgsql as $$ begin
            new.real_email := new.email; new.email := left('***' || new.email, 3); return new; end $$;
          create trigger mask before insert or update of email on unmasked
            for each row execute function mask();
          create rule store as on insert to people do instead insert into unmasked values (new.*);
          insert into people values %s"""
              .formatted(columns, rows));
    }
  }

  @Test
  void someOfRowsThatOnlyLookIdenticalAreNotDeletedUntilTheyDiffer() throws SQLException {
    source().execute("create table people (n integer)", "insert into people values (1), (2)");
    givenMaskedPeople("n integer, email varchar(9)", "(1, 'ann'), (1, 'bo'), (2, 'cy')");
    Pipeline people = pipeline("people").option("strategy", "replace");

    sync(people).failed("identical rows", "\"email\"", "masking policy", "random()");
    assertRows("select real_email from unmasked", "ann", "bo", "cy");

    destination()
        .execute("alter table people add column tag float", "update people set tag = random()");
    sync(people).counted(unchanged(2), deleted(1));
    assertRows("select n from unmasked where real_email in ('ann', 'bo', 'cy')", "1", "2");
  }

  @Test
  void identicalRowsThatAllGetOneEditKeepTheirValues() throws SQLException {
    source()
        .execute(
            "create table people (id integer primary key, n integer)",
            "insert into people values (2, 5), (3, 0), (4, 0), (5, 0)");
    givenMaskedPeople(
        "id integer, n integer, email varchar(9), gone timestamptz",
        "(1, 0, 'ann'), (1, 0, 'bo'), (2, 0, 'cy'), (3, 0, 'di'), (4, 0, 'ed'), (5, 0, 'fay')");

    repair(pipeline("people").option("strategy", "replace").option("soft_delete", "gone"))
        .succeeded();

    assertRows(
        "select id, n, real_email, gone is not null from unmasked where id < 3",
        "1|0|ann|true",
        "1|0|bo|true",
        "2|5|cy|false");
  }

  @ParameterizedTest
  @CsvSource({"strategy, merge", "strategy, scd2", "soft_delete, gone", "loaded_at, at"})
  void repairRemovesACopyOfARowThatTheSourceHas(String option, String value) {
    Pipeline orders = givenOrders().option(option, value);
    sync(orders).counted(inserted(3));
    destination().execute("insert into orders select * from orders where id = 42");

    repair(orders).succeeded();

    Checked.check(orders).passed();
  }

  @Test
  void keyThatReturnsRevivesOnlyOneOfItsDeletedCopies() {
    Pipeline orders = givenOrders().option("strategy", "replace").option("soft_delete", "gone");
    sync(orders).counted(inserted(3));
    destination()
        .execute(
            "update orders set gone = '2025-06-01 00:00:00+00' where id = 42",
            "insert into orders select * from orders where id = 42");

    sync(orders).succeeded();

    assertRows("select gone is null from orders where id = 42", "true", "false");
  }

  @Test
  void tableWithoutAKeyLosesOneOfItsEqualRows() {
    source().execute("create table tags (n integer)", "insert into tags values (1), (1), (1), (2)");
    Pipeline tags = pipeline("tags").option("strategy", "replace");
    sync(tags).counted(inserted(4));

    source().execute("delete from tags where rowid = 0");
    sync(tags).counted(unchanged(3), deleted(1));
    source().execute("delete from tags where rowid = 1");
    repair(tags).succeeded();

    assertRows("select n from tags", "1", "2");
  }

  @Test
  void softDeleteBesideAnUpdateKeepsItsValues() throws SQLException {
    source()
        .execute(
            "create table people (id integer primary key, email varchar(9))",
            "insert into people values (2, 'new'), (3, null)");
    givenMaskedPeople(
        "id integer, email varchar(9), gone timestamptz", "(1, 'ann'), (2, 'bo'), (3, null)");

    sync(pipeline("people").option("strategy", "replace").option("soft_delete", "gone"))
        .counted(updated(1), unchanged(1), deleted(1));

    assertRows("select id, real_email from unmasked", "1|ann", "2|new", "3|NULL");
  }

  @Test
  void duplicateIsReplacedOnlyByTheSourcesValues() throws SQLException {
    source()
        .execute(
            "create table people (id integer primary key, v integer, email varchar(9))",
            "insert into people values (1, 1, null), (2, 1, 'bo')");
    givenMaskedPeople(
        "id integer, v integer, email varchar(9), at timestamptz",
        "(1, 1, null), (1, 1, null), (2, 2, 'newer'), (2, 2, 'newer')");
    Pipeline people =
        pipeline("people")
            .option("strategy", "merge")
            .option("version", "v")
            .option("loaded_at", "at");

    repair(people).failed("id=2", "has not read such a row");
    assertRows("select real_email from unmasked where id = 2", "newer", "newer");

    source().execute("update people set v = 3 where id = 2");
    repair(people).succeeded();
    assertRows("select id, real_email, at is null from unmasked", "1|NULL|false", "2|bo|false");
  }

  @Test
  void identicalRowsGetDifferentBackfillsFromTheSource() {
    source()
        .execute("create table pings (n integer)", "insert into pings values (1), (1), (2), (2)");
    Pipeline pings = pipeline("pings").option("strategy", "append");
    sync(pings).succeeded();
    source().execute("alter table pings add column m integer");
    refill("pings", "(1, 5), (1, 6), (2, 7), (2, 7)");

    sync(pings).counted(updated(4));

    assertRows("select * from pings", "1|5", "1|6", "2|7", "2|7");
  }

  @Test
  void backfillSetsOnlyTheColumnsThatAreNull() throws SQLException {
    source().execute("create table people (id integer)", "insert into people values (1), (2)");
    givenMaskedPeople("id integer, email varchar(9)", "(1, 'ann'), (2, null)");
    Pipeline people = pipeline("people").option("strategy", "append").option("key", "id");
    sync(people).counted(unchanged(2));
    source()
        .execute(
            "alter table people add column email varchar(9) default 'other'",
            "alter table people add column n integer default 7");

    sync(people).counted(updated(2));

    assertRows("select id, real_email, n from unmasked", "1|ann|7", "2|other|7");
  }
}
