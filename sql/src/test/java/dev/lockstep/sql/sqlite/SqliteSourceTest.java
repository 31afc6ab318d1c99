package dev.lockstep.sql.sqlite;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Steps.INTERRUPT;
import static dev.lockstep.testing.contract.Steps.afterChunk;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"postgresql", "duckdb"})
final class SqliteSourceTest extends TwoDatabases {
  @Parameter String to;

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.sqlite(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return to.equals("duckdb") ? TestDatabase.duckdb(folder) : TestDatabase.postgres();
  }

  @Test
  void compositeKeyAndDecimalsArrive() {
    source()
        .execute(
            "create table lines (b integer, a integer, price numeric(10,2), primary key (a, b))",
            "insert into lines values (2, 34, 1.98), (23, 4, 12), (2, 4, 99999999.99)");

    sync(pipeline("lines")).counted(inserted(3)).didNotWarn();
    source().execute("update lines set price = 0.1 where b = 23");
    sync(pipeline("lines")).counted(updated(1), unchanged(2));

    assertThat(destination().primaryKey("lines")).containsExactly("a", "b");
    assertRows("select * from lines", "2|34|1.98", "23|4|0.10", "2|4|99999999.99");
  }

  @Test
  void onlySchemaIsMain() {
    source().execute("create table t as select 7 as id");

    sync(pipeline("t").option("source_table", "sales.t")).failed("no table \"sales.t\"");
    sync(pipeline("t").option("source_table", "main.t")).counted(inserted(1));
  }

  @Test
  void decimalWithMoreDigitsThanDeclaredIsNotRounded() {
    sync(given("numeric(10,2)", "(1, 1.005), (2, 2.5)")).warned("\"v\"");

    assertRows("select v from t", "1.005", "2.5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"datetime", "text"})
  void cursorGoesByTimeWhetherSpelledWithTOrSpace(String type) {
    Pipeline table =
        given(type, "(1, '2025-05-19T09:00:00'), (2, '2025-05-19 14:00:00'), (3, '2025-05-18')")
            .option("cursor", "v");
    sync(table).counted(inserted(3)).savedCursor("2025-05-19T14:00:00");

    source().execute("insert into t values (4, '2025-05-19 13:30'), (5, '2025-05-19T15:00:00.5')");

    sync(table).counted(inserted(2), unchanged(1)).savedCursor("2025-05-19T15:00:00.5");
    assertRows("select id from t", "1", "2", "3", "4", "5");
  }

  @Test
  void cursorWithOffsetsGoesByTheInstant() {
    Pipeline table =
        given("datetime", "(1, '2025-05-19T18:00:00+09:00'), (2, '2025-05-19 14:00:00Z')")
            .option("cursor", "v");
    sync(table).counted(inserted(2)).savedCursor("2025-05-19T14:00:00Z");

    source().execute("insert into t values (3, '2025-05-19 08:00:00-07:00')");

    sync(table).counted(inserted(1), unchanged(1)).savedCursor("2025-05-19T15:00:00Z");
    assertRows(
        "select v from t",
        "2025-05-19 09:00:00+00",
        "2025-05-19 14:00:00+00",
        "2025-05-19 15:00:00+00");
  }

  @Test
  void cursorWithAndWithoutOffsetsKeepsItsTextAndMissesNoRow() {
    Pipeline table =
        given("datetime", "(1, '2025-05-19T18:00:00+09:00'), (2, '2025-05-19 14:00:00')")
            .option("cursor", "v");
    sync(table).counted(inserted(2)).warned("\"v\"");

    source().execute("insert into t values (3, '2025-05-19T08:00:00-07:00')");

    sync(table).counted(inserted(1), unchanged(1));
    assertEqualToSource("t");
  }

  @Test
  void integerColumnWithOtherValuesArrivesAsTextWithAWarning() {
    Pipeline table = given("integer", "(1, 1), (2, 2.5), (3, 'x'), (4, null)");

    sync(table).counted(inserted(4)).warned("\"v\"", "text");

    assertRows("select v from t", "1", "2.5", "x", "NULL");
    sync(table).counted(unchanged(4));
  }

  @Test
  void fractionThatAppearsInAnIntegerColumnIsNeverRounded() {
    Pipeline table = given("integer", "(1, 1)");
    sync(table).counted(inserted(1));
    source().execute("insert into t values (2, 2.5)");

    SyncResult result = sync(table).result();

    if (result.error() == null) {
      assertRows("select v from t where id = 2", "2.5");
    } else {
      Outcome.of(result).failed("\"v\"");
      assertRows("select * from t", "1|1");
    }
  }

  @Test
  void blobsAreExact() {
    Pipeline table = given("blob", "(1, x'00ff5c27'), (2, x''), (3, null)");

    sync(table).counted(inserted(3));

    String hex = to.equals("duckdb") ? "lower(hex(v))" : "encode(v, 'hex')";
    assertRows("select id, " + hex + " from t", "1|00ff5c27", "2|", "3|NULL");
    sync(table).counted(unchanged(3));
  }

  @Test
  void queryIsBoundByItsCursor() {
    Pipeline orders =
        givenOrders()
            .option("key", "id")
            .option("cursor", "modified_at")
            .option(
                "query",
                "select id, status, modified_at from orders where :cursor is null or modified_at >= :cursor");
    sync(orders).counted(inserted(3));

    changeOrder(42, "paid", "2025-05-19 14:30:00");

    sync(orders).counted(updated(1), unchanged(1)).savedCursor("2025-05-19T14:30:00");
    assertOrders("41|paid", "42|paid", "43|shipped");
  }

  @Test
  void wildcardTakesTheUsersTablesAndLeavesTheFileAsItWas() throws IOException {
    source()
        .execute(
            "create table a (id integer primary key autoincrement)",
            "insert into a values (1)",
            "create table b (note text)");
    Path file = Path.of(source().url().substring("sqlite:".length()));
    byte[] before = Files.readAllBytes(file);

    assertThat(pipeline("*").sync().ok()).isTrue();

    assertTables("a", "b");
    assertThat(file).hasBinaryContent(before);
    assertThat(folder()).isDirectoryNotContaining("glob:**.sqlite-*");
  }

  @ParameterizedTest
  @ValueSource(strings = {"100", "month"})
  void interruptedLoadResumesAfterItsChunks(String chunk) {
    Pipeline table = given("datetime", "(0, null)").option("cursor", "v").option("chunk", chunk);
    source()
        .execute(
            """
        with recursive n (i) as (select 1 union all select i + 1 from n where i < 364)
        insert into t select i, datetime('2024-01-01', i || ' days') from n
        """);

    sync(afterChunk(2, table, INTERRUPT)).failed();
    assertThat(statusOf(table).loadedRows()).isEqualTo(chunk.equals("month") ? 59 : 200);

    sync(table).warned("resumed").savedCursor("2024-12-30T00:00:00");
    assertEqualToSource("t");
  }

  private Pipeline given(String type, String rows) {
    source()
        .execute(
            "create table t (id integer primary key, v " + type + ")",
            "insert into t values " + rows);
    return pipeline("t");
  }

  @Test
  void misspeltNameInQuotesIsNotTakenForAString() {
    source()
        .execute(
            "create table t (id integer primary key, status text)",
            "insert into t values (1, 'ok')");
    sync(pipeline("t")).counted(inserted(1));

    sync(pipeline("t").option("delete_when", "\"stauts\" <> 'ok'")).failed("stauts");

    assertRows("select * from t", "1|ok");
  }

  @Test
  void newSpellingOfAKeyDoesNotVouchForTheOld() {
    source()
        .execute(
            "create table codes (code text collate nocase primary key, price numeric(6,2), changed datetime)");
    refill(
        "codes",
        "('abc', 1.1, '2025-05-01 10:00:00'), ('def', 2, '2025-05-02T10:00:00'), ('ghi', 3, '2025-05-03 10:00')");
    Pipeline codes = pipeline("codes").option("cursor", "changed");
    sync(codes).counted(inserted(3));
    Checked.check(codes).passed();
    source()
        .execute(
            "update codes set code = 'ABC', changed = '2025-05-04 10:00:00' where code = 'abc'",
            "update codes set price = 2.01 where code = 'def'");
    sync(codes).succeeded();

    Checked.heal(codes)
        .failed(Checked.healed(1), Checked.stale(1))
        .sampled("stale code=def [price]");

    assertRows("select code from codes", "ABC", "def", "ghi");
  }
}
