package dev.lockstep.sql.sqlite;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SqliteDestinationTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.duckdb(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.sqlite(folder);
  }

  private Pipeline given(String type, String value) {
    source()
        .execute(
            "create table t (id integer primary key, v " + type + ")",
            "insert into t values (7, '" + value + "')");
    return pipeline("t").option("strategy", "merge");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "decimal(15,2); 1234567890123.25; ; real|1234567890123.25",
        "double; 9999999999999.99; text; text|9999999999999.99",
        "decimal(18,2); 9999999999999999.9; ; text|9999999999999999.90",
        "json; 1.10; ; text|1.10",
        "timestamptz; 2025-05-19 16:00:00.5+02; ; text|2025-05-19 14:00:00.5+00:00",
        "decimal(18,2); 1.5; numeric; real|1.5",
        "decimal(18,2); 9999999999999999.99; numeric(18,2); text|9999999999999999.99",
        "decimal(30,0); 123456789012345000000000; numeric; text|123456789012345000000000",
        "decimal(6,2); 1.5; integer; text|1.50",
        "double; 0.30000000000000004; text; text|0.30000000000000004",
        "double; 5; money; integer|5",
        "varchar; 007; ''; text|007",
        "integer; 7; ''; integer|7",
        "varchar; 2025-05-19T14:00; datetime; text|2025-05-19 14:00:00"
      })
  void valueIsStoredExactlyWhateverTheAffinity(
      String from, String value, String to, String stored) {
    Pipeline table = given(from, value);
    if (to != null) {
      destination().execute("create table t (id integer primary key, v " + to + ")");
    }

    sync(table).counted(inserted(1));
    sync(table).counted(unchanged(1));

    assertRows("select typeof(v), cast(v as text) from t", stored);
  }

  @ParameterizedTest
  @CsvSource({
    "varchar, 007, string",
    "json, 1.10, json",
    "varchar, {, json",
    "bigint, 9007199254740993, real",
    "integer, 2, boolean"
  })
  void valueThatTheAffinityWouldChangeIsRefusedByColumnAndKey(
      String from, String value, String to) {
    Pipeline table = given(from, value);
    destination().execute("create table t (id integer primary key, v " + to + ")");

    sync(table).failed("\"v\"", "id=7");

    assertRows("select id from t");
  }

  @Test
  void decimalsThatAreTextSortAsNumbers() {
    Pipeline table = given("decimal(30,2)", "9").option("version", "v");
    sync(table).counted(inserted(1));
    refill("t", "(7, 10)");
    sync(table).counted(updated(1));
    refill("t", "(7, -100)");

    sync(table).counted(skipped(1));

    assertRows("select v from t", "10.00");
  }

  @Test
  void wideningRespellsOldRowsAndKeepsTheRestOfTheTable() {
    Pipeline table = given("decimal(30,4)", "12345678901234567890.1234");
    destination()
        .execute(
            "create table t (id integer primary key, -- v numeric(6,2)\n [v] numeric( 6, 2 ) not null default 0, note text)",
            "create index by_note on t (note)",
            "create view total as select count(v) as n from t",
            "insert into t values (1, 1.1, 'mine')");

    sync(table).counted(inserted(1)).warned("widened");

    assertRows("select * from t", "1|1.1000|mine", "7|12345678901234567890.1234|NULL");
    assertRows("select n, \"notnull\" from total, pragma_table_info('t') where name = 'v'", "2|1");
    assertRows("pragma integrity_check", "ok");
  }

  @Test
  void indexedColumnIsNotWidenedToText() {
    Pipeline table = given("decimal(30,4)", "1.2345");
    destination().execute("create table t (id integer primary key, v numeric(6,2) unique)");

    sync(table).failed("\"v\"", "index");

    assertThat(destination().types("t")).containsExactly("integer", "numeric(6,2)");
  }

  @Test
  void keyInAnotherSpellingOfTimeIsRefusedRatherThanRepeated() {
    Pipeline table = given("timestamp", "2025-05-19 14:00:00");
    destination()
        .execute(
            "create table t (id integer, v datetime)",
            "insert into t values (7, '2025-05-19T14:00:00.000')");

    sync(table.option("key", "v")).failed("\"v\"", "2025-05-19T14:00:00.000");
    sync(table).counted(unchanged(1));
  }

  @Test
  void nullIntegerKeyIsNeverGivenANumber() {
    source()
        .execute(
            "create table t (id integer, v integer)", "insert into t values (1, 1), (null, 2)");

    sync(pipeline("t").option("key", "id").option("chunk", "1")).failed("\"id\"", "NULL");

    assertTables();
  }

  @Test
  void tableWithoutRowidIsMergedInPlaceAndItsForeignKeysApply() {
    source()
        .execute(
            "create table t (code text primary key, v integer)",
            "insert into t values ('a', 2), ('B', 1)");
    destination()
        .execute(
            "create table t (code text collate nocase primary key, v integer) without rowid",
            "create table child (code text references t on delete cascade)",
            "insert into t values ('a', 1), ('b', 1)",
            "insert into child values ('a'), ('b')");

    sync(pipeline("t").option("strategy", "replace")).counted(updated(1), inserted(1), deleted(1));

    assertEqualToSource("t");
    assertRows("select code from child", "a");
  }

  @Test
  void fileThatAnotherProgramIsWritingIsLocked() throws SQLException {
    Pipeline table = given("integer", "1");
    try (Connection other = destination().connect();
        Statement statement = other.createStatement()) {
      statement.execute("begin immediate");

      sync(table).wasLocked();
    }

    sync(table).counted(inserted(1));
  }

  @Test
  void tableIsCopiedWithinItsFile() {
    sync(givenMovements(1000)).counted(inserted(1000));
    Pipeline within =
        pipeline("movements").from(destination().url()).option("cursor", "modified_at");
    sync(within).failed("destination_table");

    sync(within.option("destination_table", "copy").option("chunk", "300")).counted(inserted(1000));

    assertRows(
        "select count(*) from (select * from movements intersect select * from copy)", "1000");
  }

  @Test
  void vacuumedTableIsStillRecognised() {
    Pipeline orders = givenSyncedOrders();
    destination()
        .execute(
            "alter table orders add column mine text",
            "alter table orders drop column mine",
            "vacuum");

    sync(orders).counted(unchanged(1)).didNotWarn();
  }

  @Test
  void planCreatesNoFile() {
    Outcome.of(given("integer", "1").plan().tables().get(0).result()).counted(inserted(1));

    assertThat(folder()).isDirectoryNotContaining("glob:**.sqlite*");
  }
}
