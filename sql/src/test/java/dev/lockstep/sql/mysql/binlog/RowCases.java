package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.missing;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.InFullRun;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes that the log names by key. */
interface RowCases extends BinlogScenario {
  @Test
  default void onlyChangedRowsAreRead() {
    Pipeline items = givenSyncedItems();
    run(
        "insert into items values ('pin', 4, 40)",
        "update items set stock = 11 where id = 1",
        "delete from items where id = 2");

    assertCaptures(items, inserted(1), updated(1), deleted(1));
    assertRows("select id, stock from items", "1|11", "3|30", "4|40");
    assertCaptures(items);
  }

  @Test
  default void minimalImageGivesTheWholeRow() {
    run(
        "create table parts (note text, a int, b varchar(9), twice int as (a * 2), primary key (b, a))",
        "insert into parts (note, a, b) values ('kept', 1, 'x'), ('moved', 2, 'x'), ('gone', 3, 'x')");
    Pipeline parts = captured("parts");
    sync(parts).succeeded();
    run(
        "set binlog_row_image = 'MINIMAL'",
        "update parts set note = null where a = 1",
        "update parts set a = 20 where a = 2",
        "delete from parts where a = 3",
        "insert into parts (a, b) values (4, 'y')");

    assertCaptures(parts, inserted(2), updated(1), deleted(2));
    assertRows("select note, a, b, twice from parts", "NULL|1|x|2", "moved|20|x|40", "NULL|4|y|8");
  }

  @Test
  default void keyThatAMinimalImageLacksMeansACompleteRead() {
    run(
        "create table parts (id int primary key, code int not null unique, stock int)",
        "insert into parts values (1, 100, 0)");
    Pipeline parts = captured("parts").option("key", "code");
    sync(parts).succeeded();
    run("update parts set stock = 1");
    assertCaptures(parts, updated(1));

    run("set binlog_row_image = 'MINIMAL'", "update parts set stock = 2");

    assertReadsWhole(parts, "binlog_row_image");
  }

  @Test
  default void keyThatChangesOnlyInCaseMovesItsRow() {
    run(
        "create table codes (code varchar(9) primary key)",
        "insert into codes values ('abc'), ('def'), ('same')");
    Pipeline codes = captured("codes");
    sync(codes).succeeded();
    run(
        "update codes set code = 'ABC' where code = 'abc'",
        "update codes set code = 'def ' where code = 'def'");

    assertCaptures(codes, inserted(2), deleted(2));
    assertRows("select code from codes", "ABC", "def ", "same");
  }

  /** Each table gets its values as inserts and loses them as deletes, beside one row that stays. */
  @Test
  default void keysOfEveryDecodedTypeAreFound() {
    List<String> cases =
        Stream.of(
                "tinyint; 5; -128; 127",
                "tinyint unsigned; 5; 255; 0",
                "smallint; 5; -32768; 32767",
                "mediumint; 5; -8388608; 8388607",
                "mediumint unsigned; 5; 16777215",
                "int unsigned; 5; 4294967295",
                "bigint; 5; -9223372036854775808; 9223372036854775807",
                "bigint unsigned; 5; 1; 18446744073709551615; 18446744073709551614",
                "decimal(5,0); 5; -99999; 0",
                "decimal(4,4); 0.5; -0.0001; 0.9999",
                "decimal(38,11); 5; 0; -123456789012345678901234567.00000000891; 1000000000.1",
                "year; 2000; 1901; 2155; 0",
                "date; '2000-01-01'; '0001-02-03'; '9999-12-31'",
                "time; '01:00:00'; '00:00:00'; '23:59:59'",
                "time(1); '01:00:00'; '12:34:56.7'",
                "time(6); '01:00:00'; '12:34:56.000789'",
                "datetime; '2000-01-01'; '1000-01-01 00:00:01'; '9999-12-31 23:59:59'",
                "datetime(3); '2000-01-01'; '2024-02-29 12:00:00.012'",
                "timestamp(6); '2000-01-01'; '1970-01-01 00:00:01.000001'; '2038-01-19 03:14:07'",
                "varchar(9) charset latin1; 'z'; ''; 'é€'; 'a''b\\\\'",
                "varchar(300) charset utf8mb4; 'z'; 'a'; '😀'; repeat('ß', 300)",
                "varchar(9) charset utf16; 'z'; '😀 a'",
                "varchar(9) charset sjis; 'z'; '表'",
                "char(100) charset utf8mb4; 'z'; 'é'; ''; ' a'",
                "char(3) charset latin1 collate latin1_bin; 'z'; 'é'; 'É'",
                "binary(4); x'01'; x'ff00'; x''; x'20202020'",
                "varbinary(4); x'01'; x'ff00'; x'ff'; x''",
                "enum('z', 'it''s', 'é,b'); 'z'; 'it''s'; 'é,b'",
                !isMariaDb()
                    ? "int; 5; -1"
                    : "uuid; uuid(); '01234567-89ab-1def-8123-456789abcdef'; '01234567-89ab-4def-8123-456789abcd00';"
                        + " '01234567-89ab-7def-8123-456789abcdef'; '01234567-89ab-4def-0123-456789ab0000'")
            .toList();
    for (int i = 0; i < cases.size(); i++) {
      String[] parts = cases.get(i).split("; ", -1);
      run(
          "create table t%d (n int, k %s primary key)".formatted(i, parts[0]),
          "insert into t%d values (0, %s)".formatted(i, parts[1]));
    }
    Pipeline all = captured("t*");
    assertThat(all.sync().tables()).allSatisfy(table -> assertThat(table.inserted()).isOne());

    for (boolean inserts : List.of(true, false)) {
      for (int i = 0; i < cases.size(); i++) {
        run(
            inserts
                ? Stream.of(cases.get(i).split("; ", -1))
                    .skip(2)
                    .collect(
                        Collectors.joining("), (1, ", "insert into t" + i + " values (1, ", ")"))
                : "delete from t" + i + " where n = 1");
      }
      assertThat(all.sync().tables())
          .hasSameSizeAs(cases)
          .allSatisfy(
              table -> {
                String one = cases.get(Integer.parseInt(table.table().substring(1)));
                long rows = one.split("; ", -1).length - 2L;
                assertThat(table.warnings()).as(one).isEmpty();
                assertThat(table.error()).as(one).isNull();
                assertThat(List.of(table.read(), table.inserted(), table.deleted()))
                    .as(one)
                    .isEqualTo(inserts ? List.of(rows, rows, 0L) : List.of(0L, 0L, rows));
              });
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "time(3) | -838:59:58.125",
        "time(1) | -00:00:00.1",
        "date | 2025-00-10",
        "datetime | 0000-00-00 00:00:00"
      })
  default void keyThatNoDestinationHoldsIsNotMissed(String type, String value) {
    run("create table odd (k %s primary key)".formatted(type));
    Pipeline odd = captured("odd");
    sync(odd).succeeded();
    run("insert into odd values ('%s')".formatted(value));

    sync(odd).failed(value);

    run("delete from odd");
    assertCaptures(odd);
  }

  @Test
  default void keyIsFoundBehindColumnsOfEveryType() {
    run(
        """
        create table wide (
          a float, b double, c bit(9), d set('x', 'y'), e json, f point, g tinyblob, h longtext,
          i char(255) charset utf8mb4, j time(5), k decimal(20, 7), l enum('x'), m mediumblob,
          n int invisible, o varchar(999) %s, p blob %1$s, id int, code text, primary key (id, code(5)))"""
            .formatted(isMariaDb() ? "compressed" : ""));
    Pipeline wide = captured("wide");
    sync(wide).succeeded();
    run(
        """
        insert into wide values
          (1.5, 2.5, 300, 'x,y', '{"a": 1, "b": "some text"}', point(1, 2), 'g', 'h', 'i', '01:02:03.4', 1.5, 'x',
           'm', repeat('o', 999), repeat('p', 999), 1, 'a long code'),
          (null, 1, null, '', null, null, '', null, '', null, null, null, null, null, null, 2, 'b')""");
    assertCaptures(wide, inserted(2));

    run(
        isMariaDb() ? "do 0" : "set binlog_row_value_options = 'PARTIAL_JSON'",
        "update wide set e = json_replace(e, '$.a', 2), id = id + 10");

    assertCaptures(wide, inserted(2), deleted(2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "(k set('a', 'b') primary key, n int) | set(",
        "(k bit(8) primary key, n int) | bit(8)",
        "(k int primary key, n int) engine = memory | MEMORY"
      })
  default void tableThatCannotBeCapturedIsReadWhole(String definition, String reason) {
    run("create table odd " + definition, "insert into odd values (1, 1), (2, 2), (3, 3)");
    Pipeline odd = captured("odd");
    sync(odd).warned("whole table", reason);
    run("update odd set n = 0 where k = 1", "delete from odd where k = 2");

    sync(odd).counted(updated(1), deleted(1), unchanged(1)).warned("whole table", reason);
  }

  @Test
  default void tableWithoutAKeyIsReadWhole() {
    run("create table notes (n int)", "insert into notes values (1), (1)");
    Pipeline notes = captured("notes");
    sync(notes).succeeded();
    run("insert into notes values (2)");

    sync(notes).warned("no key");
    assertRows("select n from notes", "1", "1", "2");
  }

  @Test
  default void viewIsRefused() {
    givenSyncedItems();
    run("create view stocked as select * from items");

    sync(captured("stocked").option("key", "id")).failed("view");
  }

  @Test
  default void tableWithoutTransactionsIsCaptured() {
    run(
        "create table old (id int primary key) engine = MyISAM",
        "insert into old values (1), (2), (5)");
    Pipeline old = captured("old");
    sync(old).succeeded();
    run("begin", "update old set id = 3 where id = 1", "rollback");

    assertCaptures(old, inserted(1), deleted(1));
  }

  @Test
  default void systemVersionedTableIsCaptured() {
    assumeTrue(isMariaDb());
    run(
        "create table kept (id int primary key, n int, note text unique) with system versioning",
        "insert into kept values (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c')");
    Pipeline kept = captured("kept");
    sync(kept).succeeded();
    run("update kept set n = 0 where id = 1", "delete from kept where id = 2");

    assertCaptures(kept, updated(1), deleted(1));
  }

  @Test
  default void compressedEventsAreRead() {
    run(
        "create table texts (body longtext, id int primary key)",
        "insert into texts values ('', 1), ('', 2)");
    Pipeline texts = captured("texts").option("allow_shrink", "true");
    sync(texts).succeeded();
    String compress =
        isMariaDb() ? "set global log_bin_compress = " : "set binlog_transaction_compression = ";
    try {
      run(
          compress + "on",
          "insert into texts values (repeat('long ', 99999), 3), (repeat('b', 999), 4)",
          "update texts set body = repeat('a', 999) where id = 1",
          "delete from texts where id = 4");
      assertCaptures(texts, inserted(1), updated(1));

      if (!isMariaDb()) {
        // The highest level may need a larger window than the decoder has.
        run(
            compress + "on, binlog_transaction_compression_level_zstd = 22",
            "update texts set body = 'short' where id = 3");
        assertThat(sync(texts).succeeded().result().updated()).isOne();
      }

      run("truncate /* " + "long ".repeat(99) + "*/ texts");
      assertReadsWhole(texts, "TRUNCATE");
    } finally {
      run(compress + "off");
    }
  }

  @Test
  @InFullRun
  default void eventOfSeveralPacketsIsRead() {
    run("create table texts (a longtext, b longtext, id int primary key)");
    Pipeline texts = captured("texts");
    sync(texts).succeeded();
    run(
        "insert into texts values (repeat('a', 9000000), repeat('b', 9000000), 1)",
        "update texts set a = '', b = '', id = 2");

    assertCaptures(texts, inserted(1));
  }

  /** The server's counter of rows read in table order shows a scan. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"id", "code", "code, id", "shop, code"})
  @InFullRun
  default void manyKeysAreLookedUpWithoutAScan(String key) {
    givenNumbers(200_000, key);
    Pipeline numbers = captured("numbers");
    sync(numbers).succeeded();
    run("update numbers set n = 1 where id % 8 = 0");
    long before = globalStatus("Handler_read_rnd_next") + globalStatus("Handler_read_next");

    sync(numbers).counted(updated(25_000)).didNotWarn();

    assertThat(globalStatus("Handler_read_rnd_next") + globalStatus("Handler_read_next") - before)
        .isLessThan(200_000);
  }

  @Test
  @InFullRun
  default void hugeTransactionMeansACompleteReadThatMayDeleteAnything() {
    givenNumbers(300_000, "id");
    Pipeline numbers = captured("numbers");
    sync(numbers).succeeded();
    run("delete from numbers where id > 10");

    assertCaptures(numbers, deleted(299_990), unchanged(10));
  }

  private void givenNumbers(int rows, String key) {
    run(
        "create table numbers (id int, code varchar(20) charset latin1 collate latin1_general_ci, n int, shop int, primary key (%s))"
            .formatted(key),
        """
        insert into numbers
        with recursive s (i) as (select 0 union all select i + 1 from s where i < 999)
        select a.i * 1000 + b.i + 1, concat('c', a.i * 1000 + b.i), 0, 1 from s a, s b where a.i < %d"""
            .formatted(rows / 1000));
  }

  @Test
  default void checkTellsPendingChangesFromUnloggedOnes() {
    Pipeline items = givenSyncedItems();
    run("update items set stock = 0 where id = 1", "delete from items where id = 2");
    assertThat(check(items).result().pending()).isEqualTo(2);
    assertCaptures(items, updated(1), deleted(1));

    run(
        "set sql_log_bin = 0",
        "update items set stock = 0 where id = 3",
        "insert into items values ('pin', 4, 0)");
    sync(items).counted();
    run("insert into items values ('clip', 5, 0)");

    check(items).failed(stale(1), missing(1), pending(1));
    repair(items).succeeded();
    sync(items).succeeded();
    check(items).passed();
  }
}
