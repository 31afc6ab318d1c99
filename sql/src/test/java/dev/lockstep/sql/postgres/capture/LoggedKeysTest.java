package dev.lockstep.sql.postgres.capture;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys that the log names, and the rows that are read for them. */
final class LoggedKeysTest extends CapturedPostgres {
  @Test
  void onlyChangedRowsAreRead() {
    Pipeline orders = givenCaptured("orders");
    source()
        .execute(
            "update orders set status = 'paid' where id = 1",
            "update orders set id = 20 where id = 2",
            "insert into orders values (4, 'd'), (5, 'gone')",
            "delete from orders where id = 5");

    sync(orders).counted(inserted(2), updated(1), deleted(1)).didNotWarn();

    assertEqualToSource("orders");
    sync(orders).counted().didNotWarn();
  }

  @Test
  void updateBesideAToastValueAndAGeneratedColumnGivesTheWholeRow() {
    source()
        .execute(
            "create table docs (id integer primary key, n integer, body text, twice integer generated always as (n * 2) stored)",
            "alter table docs alter body set storage external",
            "insert into docs values (1, 1, repeat('long', 5000)), (2, 2, 'short')");
    sync(captured("docs")).counted(inserted(2));
    source().execute("update docs set n = 7 where id = 1");

    sync(captured("docs")).counted(updated(1)).didNotWarn();

    assertRows("select length(body), twice from docs where id = 1", "20000|14");
  }

  @Test
  void keyInToastIsFound() {
    source()
        .execute(
            "create table docs (name text, part integer, n integer, primary key (name, part))",
            "alter table docs alter name set storage external",
            "insert into docs values (repeat('k', 2500), 1, 1), ('other', 1, 1)");
    sync(captured("docs")).counted(inserted(2));

    source().execute("update docs set n = 2 where name <> 'other'");
    sync(captured("docs")).counted(updated(1)).didNotWarn();
    source().execute("update docs set part = 2 where name <> 'other'");
    sync(captured("docs")).counted(inserted(1), deleted(1)).didNotWarn();

    assertEqualToSource("docs");
  }

  @Test
  void keyThatChangesOnlyInCaseReplacesItsRow() {
    source()
        .execute(
            "create extension citext",
            "create table users (name citext primary key, n integer)",
            "insert into users values ('abc', 1), ('other', 2)");
    sync(captured("users")).counted(inserted(2));
    source().execute("update users set name = 'ABC' where name = 'abc'");

    sync(captured("users")).counted(inserted(1), deleted(1)).didNotWarn();

    assertRows("select name from users", "ABC", "other");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          text         | 'it''s {"a", \\ b}' | 'NULL'                        | ' é😀 '
          char(5)      | 'a'                 | 'bb'                          | ''
          bytea        | '\\x00ff'           | '\\x5c22'                     | ''
          numeric      | 1.50                | -1e30                         | 'NaN'
          timestamptz  | 'infinity'          | '2025-03-30 01:30:00.000001Z' | '0044-03-15 BC'
          interval     | '-1 day 2 hours'    | '1 year -3 seconds'           | '0'
          integer[]    | '{1,2}'             | '{}'                          | '{NULL}'
          inet         | '10.0.0.1'          | '10.0.0.0/8'                  | '::1'
          """)
  void keyOfAnyTypeIsFound(String type, String changed, String removed, String added) {
    source()
        .execute(
            "do $$ begin execute format('alter database %I set IntervalStyle = sql_standard', current_database()); end $$",
            "create table things (id " + type + " primary key, n integer)",
            "insert into things values (%s, 1), (%s, 2)".formatted(changed, removed));
    sync(captured("things")).counted(inserted(2));
    source()
        .execute(
            "update things set n = 10 where n = 1",
            "delete from things where n = 2",
            "insert into things values (" + added + ", 3)");

    sync(captured("things")).counted(inserted(1), updated(1), deleted(1)).didNotWarn();

    assertRows("select n from things", "10", "3");
  }

  @Test
  void keyOtherThanThePrimaryKeyIsReadFromAFullIdentity() {
    givenCaptured("first");
    source()
        .execute(
            "create table users (id integer primary key, email text not null)",
            "alter table users replica identity full",
            "insert into users values (1, 'a'), (2, 'b')");
    Pipeline both = loadWith("first: {}\n  users: {key: email}");
    assertThat(both.sync().tables()).allMatch(table -> table.error() == null);
    source().execute("update first set status = 'x'", "update users set email = 'c' where id = 2");

    Outcome.of(both.sync().tables().get(1)).counted(inserted(1), deleted(1)).didNotWarn();

    assertEqualToSource("first");
    assertEqualToSource("users");
  }

  private Pipeline loadWith(String tables) {
    String file =
        "source: %s\ndestination: %s\ndefaults: {capture: log}\ntables:\n  %s\n"
            .formatted(source().url(), destination().url(), tables);
    try {
      return load(Files.writeString(folder().resolve("lockstep.yaml"), file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void changesToPartitionsArriveUnderTheirRoot() {
    source()
        .execute(
            "create table events (id integer, region text, n integer, primary key (id, region)) partition by list (region)",
            "create table north partition of events for values in ('n')",
            "create table south (n integer, region text not null, id integer not null)",
            "alter table events attach partition south for values in ('s')",
            "insert into events values (1, 'n', 1), (2, 's', 2), (3, 's', 3)");
    sync(captured("events")).counted(inserted(3));
    source()
        .execute(
            "update events set region = 's' where id = 1", "update south set n = 9 where id = 2");

    sync(captured("events")).counted(inserted(1), updated(1), deleted(1)).didNotWarn();

    assertEqualToSource("events");
  }

  @Test
  void loggedDeletesNeedNoPermissionHoweverManyTheyAre() {
    Pipeline movements = givenMovements(60_000).option("capture", "log");
    sync(movements).counted(inserted(60_000));

    source().execute("delete from movements where id > 100");
    // Past a fifth of the table, the unchanged rows are read too.
    sync(movements).counted(unchanged(100), deleted(59_900)).didNotWarn();
    source().execute("delete from movements");
    sync(movements).counted(deleted(100)).didNotWarn();
  }

  @Test
  void keysThatFillSeveralStatementsAreEachAppliedOnce() {
    source().execute("create table docs (name text primary key, n integer)");
    sync(captured("docs")).counted();
    source()
        .execute(
            "insert into docs select i || repeat('x', 1500), 0 from generate_series(1, 3000) as i",
            "update docs set n = 1");

    sync(captured("docs")).counted(inserted(3000)).didNotWarn();

    assertRows("select count(*), min(n) from docs", "3000|1");
  }

  @Test
  void rowsThatRowSecurityHidesAreTreatedAsInACompleteRead() {
    givenCaptured("orders");
    PostgresServer.shared().createRole("sees_some");
    source()
        .execute(
            "alter role sees_some replication",
            "grant select on orders to sees_some",
            "alter table orders enable row level security",
            "create policy visible on orders using (status <> 'secret')",
            "update orders set status = 'secret' where id = 1");
    String url =
        ((PostgresDatabase) source()).urlAs("sees_some", PostgresServer.shared().password());

    sync(captured("orders").from(url)).failed("Row security");
    sync(captured("orders").from(url + "?allowRowSecurity=true")).counted(deleted(1));
  }

  @Test
  void sourceAndDestinationCanBeOneDatabase() {
    source()
        .execute(
            "create table orders (id integer primary key)", "insert into orders values (1), (2)");
    Pipeline copy =
        captured("orders")
            .option("destination", source().url())
            .option("destination_table", "copy");
    sync(copy).counted(inserted(2));
    source().execute("update orders set id = 3 where id = 2");

    sync(copy).counted(inserted(1), deleted(1)).didNotWarn();

    assertThat(source().rows("select id from copy order by 1")).containsExactly("1", "3");
  }
}
