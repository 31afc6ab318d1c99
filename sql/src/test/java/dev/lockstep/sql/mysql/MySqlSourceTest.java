package dev.lockstep.sql.mysql;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Lockstep;
import dev.lockstep.Pipeline;
import dev.lockstep.engine.BadValueException;
import dev.lockstep.testing.CuttingProxy;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class MySqlSourceTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }

  private MariaDbDatabase mysql() {
    return (MariaDbDatabase) source();
  }

  private Pipeline given(String type, String value) {
    mysql()
        .executeOwn(
            "create table t (id int primary key, v " + type + ")",
            "insert into t values (7, " + value + "), (8, null)");
    return pipeline("t");
  }

  @Test
  void eachOfItsOwnTypesArrivesExactlyFromATableAndFromAQuery() {
    List<List<String>> cases =
        Stream.of(
                "tinyint(1) | 2 | smallint | 2",
                "tinyint unsigned | 255 | smallint | 255",
                "smallint unsigned | 65535 | integer | 65535",
                "mediumint | -8388608 | integer | -8388608",
                "int(10) unsigned zerofill | 4294967295 | bigint | 4294967295",
                "bigint unsigned | 18446744073709551615 | numeric | 18446744073709551615",
                "decimal(6,2) zerofill | 1.5 | numeric | 1.50",
                "decimal(65,30) | -0.000000000000000000000000000001 | numeric | -0.000000000000000000000000000001",
                "float | 1.2345678 | real | 1.2345678",
                "double(8,2) | 0.1 | double precision | 0.1",
                "bit(1) | 1 | boolean | true",
                "bit(9) | 257 | smallint | 257",
                "bit(64) | 18446744073709551615 | numeric | 18446744073709551615",
                "year | 2155 | smallint | 2155",
                "enum('a','it''s') | 'it''s' | text | it's",
                "set('a','b') | 'b,a' | text | a,b",
                "varchar(9) character set latin1 | 'Año €' | text | Año €",
                "binary(3) | x'00ff' | bytea | \\x00ff00",
                "json | '[9007199254740993]' | json | [9007199254740993]",
                "time(1) | '24:00:00' | time without time zone | 24:00:00",
                "datetime(3) | '1582-10-10 02:30:00.5' | timestamp without time zone | 1582-10-10 02:30:00.5",
                "timestamp(6) null | '2038-01-19 03:14:07.999999' | timestamp with time zone | 2038-01-19 03:14:07.999999+00",
                "point | point(0, 0) | bytea | \\x000000000101000000" + "00".repeat(16))
            .map(line -> List.of(line.split(" \\| ")))
            .toList();
    mysql()
        .executeOwn(
            "create table t ("
                + Sql.list(cases, one -> "c" + cases.indexOf(one) + " " + one.get(0))
                + ")",
            "insert into t values (" + Sql.list(cases, one -> one.get(1)) + ")");

    for (Pipeline table :
        List.of(pipeline("t"), pipeline("t").option("query", "select * from t"))) {
      destination().execute("drop table if exists t");
      sync(table).counted(inserted(1));

      assertThat(destination().types("t")).isEqualTo(Sql.each(cases, one -> one.get(2)));
      assertRows("select * from t", String.join("|", Sql.each(cases, one -> one.get(3))));
      Checked.check(table).passed();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "date, 0000-00-00",
    "datetime, 0000-00-00 00:00:00",
    "timestamp null, 0000-00-00 00:00:00",
    "date, 2025-00-10",
    "date, 2025-02-30",
    "time, -100:00:00",
    "time, 24:00:01"
  })
  void valueThatOnlyMySqlCanHoldIsRefusedByColumnAndKey(String type, String value) {
    sync(given(type, "'" + value + "'")).failed("\"v\"", value, "id=7");

    assertTables();
  }

  @Test
  void zeroDateCanBeSetToNullOrKeptAsText() {
    Pipeline table = given("date", "'0000-00-00'");

    sync(table.option("on_bad_value", "set_null")).warned("0000-00-00", "id=7");
    sync(table.option("types", "v=text").option("destination_table", "kept")).counted(inserted(2));

    assertRows("select t.v, kept.v from t join kept using (id) where id = 7", "NULL|0000-00-00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"datetime", "datetime not null"})
  void zeroDateInACursorIsReadOnEveryRunAndStoredOnce(String type) {
    mysql()
        .executeOwn(
            "create table t (id int, m " + type + ")",
            "insert into t values (1, '0000-00-00'), (2, '2020-01-01'), (3, '2022-01-01')");
    Pipeline table =
        pipeline("t")
            .option("strategy", "append")
            .option("cursor", "m")
            .option("chunk", "year")
            .option("on_bad_value", "set_null");
    sync(table).counted(inserted(3), Outcome.nulled(1)).warned("zero date");
    mysql().executeOwn("insert into t values (4, '0000-00-00')");

    sync(table).counted(inserted(1), Outcome.unchanged(2), Outcome.nulled(2));

    Checked.heal(table.window(Duration.ofDays(30)))
        .waits()
        .compared(4, 4)
        .warned("NULL in place of a bad value in 2 rows");
    assertRows("select id from t", "1", "2", "3", "4");
  }

  @Test
  void halfOfASurrogatePairIsABadValue() {
    byte[] hangul = "\ud7a3".getBytes(UTF_8);

    assertThat(MySqlTextParser.utf8(hangul)).isEqualTo(hangul);
    assertThatThrownBy(() -> MySqlTextParser.utf8(HexFormat.of().parseHex("eda080")))
        .isInstanceOf(BadValueException.class);
  }

  @Test
  void queryWhoseResultTheServerCutsIsRefused() {
    given("int", "1");

    sync(pipeline("t").option("query", "select id, cast(v * 1000 as decimal(3,1)) as v from t"))
        .failed("would change");

    assertTables();
  }

  @Test
  void usersSqlIsMySqlsOwn() {
    Pipeline table =
        given("varchar(9)", "'A_b'").option("where", "`v` like 'a\\_B' and \"id\" = 7");

    sync(table).counted(inserted(1));
  }

  @Test
  void invisibleColumnIsCopied() {
    mysql()
        .executeOwn(
            "create table t (id int auto_increment invisible primary key, v int)",
            "insert into t (id, v) values (1, 2)");

    sync(pipeline("t").option("cursor", "v").option("key", "v")).counted(inserted(1));

    assertRows("select * from t", "1|2");
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp(6) null, 2025-05-19 14:00:00.000001, 2025-05-19 14:00:01, 2025-05-19T14:00:00.000001Z",
    "varchar(40), 2025-05-19T19:30:00+05:30, 2025-05-19 11:00:01-03, 2025-05-19T14:00:00",
    "bigint unsigned, 18446744073709551614, 18446744073709551615, 18446744073709551614",
    "float, 1.2345678, 1.2345679, 1.2345677614212036"
  })
  void cursorKeepsEveryDigit(String type, String first, String later, String saved) {
    Pipeline table = given(type, "'" + first + "'").option("cursor", "v").option("lookback", "0");
    sync(table).counted(inserted(2)).savedCursor(saved);
    mysql().executeOwn("insert into t values (9, '" + later + "')");

    sync(table).counted(inserted(1), unchanged(2));
    sync(table).counted(unchanged(2));
  }

  @Test
  void newSpellingOfAKeyDoesNotVouchForTheOld() {
    mysql()
        .executeOwn(
            "create table codes (code varchar(9) character set latin1 primary key, revision int)",
            "insert into codes values ('abc', 1), ('año', 2), ('def', 3)");
    Pipeline codes = pipeline("codes").option("cursor", "revision").option("chunk", "1");
    sync(codes).counted(inserted(3));
    mysql()
        .executeOwn(
            "update codes set code = 'ABC', revision = 4 where code = 'abc'",
            "update codes set revision = 5 where code = 'def'");
    sync(codes).counted(inserted(1), updated(1));
    destination().execute("insert into codes values ('😀', 1)");

    Checked.heal(codes).passed(Checked.healed(2));

    assertRows("select code from codes", "ABC", "año", "def");
  }

  @Test
  void connectionThatDropsHalfwayDeletesNothing() {
    givenMovements(20_000);
    try (CuttingProxy proxy = mysql().proxy()) {
      Pipeline movements =
          pipeline("movements").from(mysql().urlThrough(proxy)).option("allow_shrink", "true");
      sync(movements).counted(inserted(20_000));
      proxy.cutOnceAfter(100_000);

      sync(movements).counted(unchanged(20_000)).warned("Trying again");
    }
  }

  @Test
  void readerNeedsOnlySelectAndAWrongPasswordIsNotShown() {
    given("int", "1");
    String user = "reader_" + mysql().name();
    mysql()
        .executeOwn(
            "create user " + user + " identified by 'p@ss/w0rd'", "grant select on t to " + user);

    sync(pipeline("t").from(mysql().url(user, "p@ss/w0rd", mysql().port()))).counted(inserted(2));
    Outcome refused =
        sync(pipeline("t").from(mysql().url(user, "not-this-one", mysql().port())))
            .failed("password");

    assertThat(refused.result().error()).doesNotContain("not-this-one");
  }

  @Test
  void urlIsCheckedBeforeAnythingRuns() {
    String url = source().url();

    Outcome.assertWrongUsage(
        () -> pipeline("t").from(url + "?allowLocalInfile=true").sync(), "allowLocalInfile");
    Outcome.assertWrongUsage(() -> pipeline("t").from(url + "?sslmode=trust").sync(), "sslMode");
    Outcome.assertWrongUsage(
        () -> pipeline("t").from(url.substring(0, url.lastIndexOf('/'))).sync(), "database");
  }

  @Test
  void upsertOfAResultRefusesATwoThatTheDriverCallsTrue() throws SQLException {
    source()
        .execute(
            "create table flags (id int, flag tinyint(1))",
            "insert into flags values (1, 1), (2, 2)");

    try (Connection connection = source().connect();
        Statement statement = connection.createStatement();
        Lockstep lockstep = Lockstep.to(destination().url())) {
      lockstep
          .table("flags")
          .key("id")
          .upsert(statement.executeQuery("select * from flags where id = 1"));
      assertThatThrownBy(
              () ->
                  lockstep
                      .table("flags")
                      .key("id")
                      .upsert(statement.executeQuery("select * from flags")))
          .hasMessageContaining("\"flag\"");
    }

    assertRows("select * from flags", "1|true");
  }
}
