package dev.lockstep.sql.mysql;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ConnectionPool;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class MySqlDestinationTest extends TwoDatabases {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.mariadb();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.mariadb();
  }

  @Test
  void serverMakesUpNoTimeAndNoNumber() {
    Pipeline table = given("datetime", "'2020-01-01'").option("merge_exclude_columns", "v");
    inSource("alter table t add n int", "update t set n = 1");
    mysql()
        .executeOwn(
            "create table t (id int primary key, v timestamp not null default current_timestamp on update current_timestamp, n int not null auto_increment unique)");
    sync(table).succeeded();
    inSource("update t set n = 2");
    sync(table).counted(Outcome.updated(1));

    inSource("insert into t values (8, null, 3)");
    sync(table).failed("\"v\"", "NOT NULL", "id=8");
    inSource("update t set v = '2020-01-01', n = null where id = 8");
    sync(table).failed("\"n\"", "NOT NULL", "id=8");

    assertRows("select id, year(v), n from t", "7|2020|2");
  }

  @Test
  void rowsThatReferToEachOtherLoadInAnyOrder() {
    inSource(
        "create table t (id int primary key, boss int)",
        "insert into t values (1, 2), (2, 3), (3, null), (4, 5), (5, 4)");
    mysql()
        .executeOwn(
            "create table t (id int primary key, boss int, foreign key (boss) references t (id))");
    Pipeline table = pipeline("t").option("strategy", "replace");
    sync(table).counted(inserted(5));
    refill("t", "(1, 6), (3, null), (6, 3)");

    sync(table).counted(inserted(1), updated(1), unchanged(1), deleted(3));

    assertEqualToSource("t");
    inSource("insert into t values (7, 8), (8, 99)");
    sync(table).failed("foreign key");
    assertRows("select * from t", "1|6", "3|NULL", "6|3");
  }

  private void inSource(String... sql) {
    ((MariaDbDatabase) source()).executeOwn(sql);
  }

  private MariaDbDatabase mysql() {
    return (MariaDbDatabase) destination();
  }

  private Pipeline given(String type, String value) {
    inSource(
        "create table t (id int primary key, v " + type + ")",
        "insert into t values (7, " + value + ")");
    return pipeline("t").option("strategy", "merge");
  }

  @Test
  void itsOwnTypesAreKeptAndZeroDatesAreNot() {
    inSource(
        "create table t (id bigint unsigned primary key, flag tinyint(1), span time, stamp timestamp(3) null, day date)",
        "insert into t values (18446744073709551615, 2, '-100:00:00', null, '0000-00-00')");
    sync(pipeline("t")).failed("\"day\"", "0000-00-00", "id=18446744073709551615");
    inSource("update t set day = null");

    sync(pipeline("t")).counted(inserted(1));

    assertThat(destination().types("t")).isEqualTo(source().types("t"));
    assertRows(
        "select id, flag + 0, cast(span as varchar), stamp from t",
        "18446744073709551615|2|-100:00:00|NULL");
    Checked.check(pipeline("t")).passed();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "varchar(9); '😀'; varchar(9) character set latin1",
        "varchar(9); 'ab '; char(9)",
        "varchar(9); 'abcd'; varchar(3)",
        "text; repeat('é', 128); tinytext",
        "varchar(9); 'A'; enum('a','b')",
        "varchar(9); '1'; enum('a','b')",
        "varchar(9); 'b,a'; set('a','b')",
        "varchar(9); 'abc'; double",
        "varchar(9); ''; int",
        "varchar(10); '2025-02-30'; date",
        "varchar(10); '0000-00-00'; date",
        "varbinary(9); x'01'; binary(2)",
        "datetime; '2040-01-01'; timestamp null",
        "double; 0.123; double(8,2)",
        "double; 1e20; decimal(20,0)",
        "decimal(20,0); 99999999999999999999; double"
      })
  void valueThatTheServerWouldChangeIsRefusedByColumnAndKey(String from, String value, String to) {
    Pipeline table = given(from, value);
    mysql().executeOwn("create table t (id int primary key, v " + to + ")");

    sync(table).failed("\"v\"", "id=7");

    assertRows("select id from t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "varchar(9); 'Año'; varchar(9) character set latin1; v; Año",
        "varchar(9); 'a,b'; set('a','b'); v; a,b",
        "varchar(9); '5.0'; tinyint; v; 5",
        "varchar(30); '2025-05-19T19:30:00+05:30'; timestamp null; v; 2025-05-19 14:00:00",
        "float; 1.2345678; varchar(30); v; 1.2345677614212036",
        "int; 5; bit(9); v + 0; 5",
        "int; 1000; decimal(5,2); v; 1000.00",
        "bigint unsigned; 18446744073709551615; bigint; v; 18446744073709551615",
        "double; 1.2345678901; float; v; 1.2345678901",
        "varbinary(9); x'ff00'; blob; hex(v); FF00",
        "point; point(0, 1); point; st_astext(v); POINT(0 1)",
        "json; '[1, 2]'; json; v; [1, 2]"
      })
  void valueIsConvertedOrItsColumnWidenedWithAndWithoutAKey(
      String from, String value, String to, String shown, String expected) {
    Pipeline table = given(from, value);
    mysql()
        .executeOwn("create table t (id int, v " + to + ")", "create table keyless (v " + to + ")");
    Pipeline keyless =
        table
            .option("strategy", "replace")
            .option("columns", "v")
            .option("destination_table", "keyless");

    for (Pipeline pipeline : List.of(table, keyless)) {
      sync(pipeline).counted(inserted(1));
      sync(pipeline).counted(unchanged(1));
    }

    assertRows(
        "select %1$s from t union all select %1$s from keyless".formatted(shown),
        expected,
        expected);
  }

  /** MariaDB's JSON is text, and MySQL's is parsed. */
  @Test
  void longNumberInTheServersJsonIsKeptOrRefused() {
    Pipeline table = given("varchar(99)", "'[\"123456789012345678901\", 9007199254740993, 0.5]'");
    mysql().executeOwn("create table t (id int primary key, v json)");
    sync(table).counted(inserted(1));
    inSource("update t set v = '[0.12345678901234567891]'");

    if (mysql().isMariaDb()) {
      sync(table).counted(updated(1));
      assertEqualToSource("t");
    } else {
      sync(table).failed("\"v\"", "id=7");
    }
  }

  @Test
  void widenedColumnKeepsTheRestOfItsDefinition() {
    Pipeline table = given("bigint", "5000000000");
    mysql()
        .executeOwn(
            "create table t (id int primary key, v int not null default 3 comment 'mine,')");

    sync(table).counted(inserted(1)).warned("widened");

    assertRows(
        "select data_type, is_nullable, column_default, column_comment from information_schema.columns where table_schema = database() and column_name = 'v'",
        "bigint|NO|3|mine,");
  }

  @Test
  void tableThatCannotRollBackIsRefused() {
    Pipeline table = given("int", "1");
    mysql().executeOwn("create table t (id int primary key, v int) engine = MyISAM");

    sync(table).failed("MyISAM", "InnoDB");

    assertRows("select id from t");
  }

  @Test
  void textKeyGetsALengthAndALongerOneIsRefused() {
    inSource(
        "create table t (code text, n int)",
        "insert into t values ('a', 1), ('A', 2), ('a ', 3), (concat('a', space(768)), 4)");
    Pipeline table = pipeline("t").option("key", "code");
    sync(table).failed("\"code\"", "768");
    assertTables();

    sync(table.option("where", "n < 4")).counted(inserted(3));
    sync(table).failed("\"code\"");

    assertRows("select code, n from t", "a|1", "A|2", "a |3");
  }

  @Test
  void binaryKeyIsRememberedWhenDeleted() {
    inSource(
        "create table t (id binary(2), revision int, op char(1))",
        "insert into t values (x'ff00', 1, 'I'), (x'fe00', 1, 'I')");
    Pipeline table =
        pipeline("t")
            .option("key", "id")
            .option("version", "revision")
            .option("changes", "true")
            .option("delete_when", "op = 'D'");
    sync(table).counted(inserted(2));
    refill("t", "(x'ff00', 5, 'D')");
    sync(table).counted(skipped(1), deleted(1)).didNotWarn();
    refill("t", "(x'ff00', 3, 'I'), (x'fd00', 3, 'I')");

    sync(table).counted(skipped(1), inserted(1)).didNotWarn();

    assertRows("select hex(id) from t", "FE00", "FD00");
  }

  @Test
  void keylessRowsThatDifferOnlyLateInALongTextAreToldApart() {
    inSource(
        "create table t (body mediumtext)",
        "insert into t values (concat(space(9000), 'a')), (concat(space(9000), 'b')), ('')");
    sync(pipeline("t")).counted(inserted(3));
    inSource("update t set body = replace(body, 'b', 'c')");

    sync(pipeline("t")).counted(inserted(1), unchanged(2), deleted(1));

    assertEqualToSource("t");
  }

  @Test
  void identicalRowsAreFilledAndDeletedOneByOne() {
    inSource(
        "create table t (n int, note varchar(9))",
        "insert into t values (1, 'a'), (1, 'b'), (1, null), (1, null)");
    mysql()
        .executeOwn(
            "create table t (n int, twice int as (n * 2))",
            "insert into t (n) values (1), (1), (1)");

    sync(pipeline("t").option("strategy", "append")).succeeded();
    assertEqualToSource("t");

    inSource("delete from t where note is null limit 1");
    sync(pipeline("t").option("strategy", "replace")).counted(unchanged(3), deleted(1));
    assertRows("select * from t", "1|2|a", "1|2|b", "1|2|NULL");
  }

  @Test
  void repairKeepsOneOfIdenticalDuplicates() {
    Pipeline table = given("int", "1");
    mysql()
        .executeOwn(
            "create table t (id int, v int)", "insert into t values (7, 2), (7, 2), (7, 2)");

    Checked.check(table)
        .failed(Checked.duplicates(2), Checked.stale(1))
        .sampled("stale id=7 [v]", "duplicate id=7", "duplicate id=7");
    Outcome.repair(table).counted(updated(1), deleted(2));

    assertEqualToSource("t");
  }

  @Test
  void tableOfManyWideColumnsIsCreated() {
    String columns =
        IntStream.range(0, 120)
            .mapToObj(i -> "c" + i + " varchar(" + (i % 2 == 0 ? 60 : 500) + ")")
            .collect(joining(", "));
    inSource(
        "create table t (id int primary key, " + columns + ") character set latin1",
        "insert into t (id, c0, c1) values (1, 'a', 'b')");

    sync(pipeline("t")).counted(inserted(1));
    sync(pipeline("t")).counted(unchanged(1));

    assertEqualToSource("t");
  }

  @Test
  void rowsAreInsertedWhereTheServerTakesNoLocalData() {
    inSource("create table t (id int primary key, body longtext, data blob)");
    source()
        .execute(
            "insert into t select i, repeat('a''\\\t\n' || chr(0), i), x'00ff5c27' from generate_series(1, 700) as series(i)");
    inSource("insert into t values (0, null, null), (-1, 'NULL', '')");
    mysql().executeOwn("set global local_infile = 0");
    try {
      sync(pipeline("t")).counted(inserted(702));
    } finally {
      mysql().executeOwn("set global local_infile = 1");
    }

    sync(pipeline("t")).counted(unchanged(702));
    String query = "select id, sha2(body, 256), hex(data) from t order by id";
    assertThat(destination().rows(query)).isEqualTo(source().rows(query));
  }

  @Test
  void serverIsNeverSentAFileThatItAsksFor() throws IOException {
    Path file = Files.writeString(folder().resolve("mine.txt"), "1\n");
    mysql().executeOwn("create table t (n int)");
    MySqlAddress address = MySqlAddress.parse(Endpoint.parse(destination().url(), folder()));

    try (ConnectionPool pool = new ConnectionPool();
        MySqlEngine engine = MySqlEngine.open(address, pool, MySqlSession.Role.WRITING)) {
      engine.execute(
          "LOAD DATA LOCAL INFILE " + engine.dialect().literal(file.toString()) + " INTO TABLE t");
    }

    assertRows("select n from t");
  }

  @Test
  void ddlAfterAWriteIsAFaultAndCommitsNothing() {
    mysql().executeOwn("create table t (n int)");
    MySqlAddress address = MySqlAddress.parse(Endpoint.parse(destination().url(), folder()));

    try (ConnectionPool pool = new ConnectionPool();
        MySqlEngine engine = MySqlEngine.open(address, pool, MySqlSession.Role.WRITING)) {
      Supplier<Long> work =
          () ->
              engine.write(List.of("INSERT INTO t VALUES (1)")).get(0)
                  + engine.execute("CREATE TABLE u (n int)");
      assertThatThrownBy(() -> engine.transaction(work)).isInstanceOf(IllegalStateException.class);
    }

    assertRows("select n from t");
  }

  /** The state's own table refuses the commit that would publish, as a kill before it would. */
  @ParameterizedTest
  @ValueSource(strings = {"replace", "scd2"})
  void firstLoadThatStopsBeforeItsLastCommitShowsNothingAndIsFinished(String strategy) {
    sync(given("int", "1")).counted(inserted(1));
    Pipeline orders = givenOrders().option("strategy", strategy);
    for (String event : List.of("insert", "update")) {
      mysql()
          .executeOwn(
              "create trigger stop_"
                  + event
                  + " before "
                  + event
                  + " on _lockstep_state for each row if new.state like '%incarnation%' then signal sqlstate 'HY000' set mysql_errno = 9999, message_text = 'stopped'; end if");
    }
    sync(orders).failed("stopped");
    assertThat(destination().tables()).doesNotContain("orders");
    mysql().executeOwn("drop trigger stop_insert");
    mysql().executeOwn("drop trigger stop_update");

    sync(orders).succeeded();

    assertEqualToSource("orders");
    assertTables("orders", "t");
  }

  /** Renaming it back leaves what a kill between the commit and the rename would. */
  @ParameterizedTest
  @CsvSource({"merge, ''", "scd2, _new"})
  void firstLoadThatStopsAfterItsLastCommitIsPublishedByTheNextRun(String strategy, String ending) {
    Pipeline orders = givenOrders().option("strategy", strategy).option("cursor", "modified_at");
    sync(orders).counted(inserted(3));
    mysql().executeOwn("rename table orders to _lockstep_load_" + Digest.of("orders") + ending);

    sync(orders).counted(unchanged(1)).didNotWarn();

    assertEqualToSource("orders");
    assertTables("orders");
  }

  @Test
  void writerNeedsOnlyThePrivilegesThatTheManualLists() {
    String user = "writer_" + mysql().name();
    mysql()
        .executeOwn(
            "create user " + user + " identified by 'secret'",
            "grant select, insert, update, delete, create, alter, drop, create temporary tables on "
                + mysql().name()
                + ".* to "
                + user);
    givenOrders();
    Pipeline orders =
        Pipeline.to(mysql().url(user, "secret", mysql().port()))
            .from(source().url())
            .tables("orders");
    sync(orders).counted(inserted(3));
    source()
        .execute(
            "alter table orders add column points integer default 5",
            "delete from orders where id = 41");

    sync(orders).counted(updated(2), deleted(1));
  }

  @Test
  void rebuiltTableIsStillRecognised() {
    Pipeline orders = givenSyncedOrders();
    mysql()
        .executeOwn(
            "alter table orders add column mine int, add index (status)",
            "optimize table orders",
            "alter table orders drop column mine");

    sync(orders).counted(unchanged(1)).didNotWarn();
  }

  @Test
  void namesThatDifferInCaseAreTwoTablesInANewSchema() {
    Pipeline table = given("int", "1");
    String other = mysql().name() + "_raw";
    Pipeline lower =
        Pipeline.to(destination().url() + "?schema=" + other).from(source().url()).tables("t");
    try {
      sync(lower).counted(inserted(1));
      sync(lower.option("destination_table", "T")).counted(inserted(1)).didNotWarn();
      sync(lower).counted(unchanged(1)).didNotWarn();
      assertRows("select table_name from " + other + "._lockstep_state", "t", "T");
    } finally {
      mysql().executeOwn("drop database if exists " + other);
    }
    sync(table).counted(inserted(1));
  }
}
