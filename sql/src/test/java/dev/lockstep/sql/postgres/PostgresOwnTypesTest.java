package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Types and names that only PostgreSQL has, as a source. */
@ParameterizedClass
@ValueSource(strings = {"postgresql", "duckdb"})
final class PostgresOwnTypesTest extends TwoDatabases {
  @Parameter String to;

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return to.equals("duckdb") ? TestDatabase.duckdb(folder) : TestDatabase.postgres();
  }

  @Test
  void bareNumericKeepsEveryDigit() {
    String digits = "123456789".repeat(5);
    Outcome first = assertCarried("numeric", "5", "0.125", digits, "-0." + digits, "NaN");

    if (to.equals("duckdb")) {
      first.warned("\"v\"", "text");
    } else {
      first.didNotWarn();
    }
  }

  @Test
  void fixedWidthTextKeepsItsPadding() {
    assertCarried("char(4)", "ab  ", "abcd");
  }

  @Test
  void enumArrivesAsItsLabels() {
    source().execute("create type mood as enum ('sad', 'très bien')");
    assertCarried("mood", "sad", "très bien").warned("\"v\"", "text");
  }

  @Test
  void domainArrivesAsItsBaseType() {
    source().execute("create domain price as numeric(6,2) check (value > 0)");
    assertCarried("price", "9999.99", "1.50").didNotWarn();
  }

  @Test
  void jsonbKeepsLargeIntegers() {
    assertCarried("jsonb", "{\"id\": 9007199254740993}", "null");
  }

  @Test
  void typesWithoutACounterpartKeepTheirText() {
    assertCarried("int4range", "[1,5)", "empty");
  }

  @Test
  void arrayOfEnumsKeepsItsText() {
    source().execute("create type mood as enum ('sad', 'NULL')");
    assertCarried("mood[]", "{sad,NULL,\"NULL\"}", "{}");
  }

  @Test
  void generatedColumnsViewsAndPartitionedTablesAreReadAsTheirRows() {
    source()
        .execute(
            "create table sales (id integer primary key, twice integer generated always as (id * 2) stored) partition by range (id)",
            "create table low partition of sales for values from (0) to (10)",
            "create table high partition of sales default",
            "insert into sales values (1), (11)",
            "create view seen as select * from sales",
            "create materialized view kept as select * from sales");

    sync(pipeline("*")).counted(inserted(2));
    assertThat(pipeline("seen", "kept").sync().ok()).isTrue();

    assertTables("sales", "seen", "kept");
    for (String table : List.of("sales", "seen", "kept")) {
      assertRows("select id, twice from " + table, "1|2", "11|22");
    }
  }

  @Test
  void moneyArrivesAsANumber() {
    Pipeline table = given("money", "92233720368547758.07", "-0.01");

    sync(table).counted(inserted(2));

    assertRows("select v from t", "92233720368547758.07", "-0.01");
    sync(table).counted(unchanged(2));
  }

  @Test
  void arrayOfTwoDimensionsIsExactOrRefusedByName() {
    if (to.equals("duckdb")) {
      sync(given("integer[]", "{{1,2},{3,4}}")).failed("\"v\"", "dimension");
      assertTables();
    } else {
      assertCarried("integer[]", "{{1,2},{3,4}}", "[0:1]={1,2}");
    }
  }

  @Test
  void notANumberInADecimalIsExactOrRefusedByName() {
    if (to.equals("duckdb")) {
      sync(given("numeric(10,2)", "NaN")).failed("\"v\"", "NaN");
      assertTables();
    } else {
      assertCarried("numeric(10,2)", "NaN");
    }
  }

  @Test
  void namesThatDifferInCaseAreKeptApartOrRefused() {
    source().execute("create table t as select 1 as id, 2 as \"Total\", 3 as total");

    if (to.equals("duckdb")) {
      sync(pipeline("t")).failed("\"Total\" and \"total\"", "collide");
      assertTables();
    } else {
      sync(pipeline("t")).counted(inserted(1));
      sync(pipeline("t")).counted(unchanged(1));
      assertRows("select \"Total\", total from t", "2|3");
    }
  }

  @Test
  void refusalQuotesAnEmailAddressWhole() {
    Pipeline table = given("text", "sales@example.com");

    sync(table.option("query", "select cast(v as integer) as n from t"))
        .failed("integer", "sales@example.com");
  }

  private Outcome assertCarried(String type, String... values) {
    Pipeline table = given(type, values);
    Outcome first = sync(table).counted(inserted(values.length));
    assertRows("select v from t", values);
    sync(table).counted(unchanged(values.length));
    return first;
  }

  private Pipeline given(String type, String... values) {
    source()
        .execute(
            "create table t (id serial primary key, v " + type + ")",
            Stream.of(values).collect(joining("'), ('", "insert into t (v) values ('", "')")));
    return pipeline("t");
  }
}
