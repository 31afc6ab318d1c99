package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes for which the log names no keys. */
interface GapCases extends BinlogScenario {
  @Test
  default void truncateDeletesOnlyWithPermission() {
    Pipeline items = givenSyncedItems();
    run("truncate items");

    sync(items).failed("allow_shrink");
    assertRows("select count(*) from items", "3");

    assertReadsWhole(items.option("allow_shrink", "true"), "TRUNCATE");
    assertRows("select count(*) from items", "0");
  }

  /** While stock stood in the key's place, the deleted row's key would have been read as 20. */
  @Test
  default void rowsOfAnotherColumnOrderAreNotDecoded() {
    Pipeline items = givenSyncedItems();
    run(
        "alter table items modify stock int after name",
        "delete from items where id = 2",
        "alter table items modify stock int after id");

    assertReadsWhole(items);
    assertRows("select id from items", "1", "3");
  }

  @Test
  default void unloggedDdlIsNoticed() {
    Pipeline items = givenSyncedItems();
    run("set sql_log_bin = 0", "alter table items modify stock int after name");
    run("delete from items where id = 2");

    assertReadsWhole(items, "definition");
    run("delete from items where id = 3");
    assertCaptures(items, deleted(1));
  }

  @Test
  default void tableThatIsSwappedForAnotherIsReadWhole() {
    Pipeline items = givenSyncedItems();
    run(
        "create table ghost like items",
        "insert into ghost select name, id, 0 from items",
        "rename table items to old, ghost to items");

    assertReadsWhole(items);
    assertRows("select sum(stock) from items", "0");
  }

  @Test
  default void truncatedPartitionIsNoticed() {
    run(
        "create table days (id int primary key) partition by hash (id) partitions 4",
        "insert into days values (1), (2), (3), (4)");
    Pipeline days = captured("days");
    sync(days).succeeded();
    run("update days set id = 7 where id = 4");
    assertCaptures(days, inserted(1), deleted(1));

    run("use mysql", "/* nightly */ alter table " + shop().name() + ".days truncate partition p1");

    assertReadsWhole(days);
    assertRows("select id from days", "2", "3", "7");
  }

  @Test
  default void ddlOfOtherTablesCostsNothing() {
    Pipeline items = givenSyncedItems();
    anotherSource().execute("create table items (id int)", "truncate items");
    run(
        "create table items_old as select * from items",
        "analyze table items",
        "drop table items_old");

    assertCaptures(items);
  }

  @Test
  default void statementMayChangeAnyTableThroughATrigger() {
    Pipeline items = givenSyncedItems();
    run(
        "create table sales (id int primary key)",
        "create trigger sold after insert on sales for each row update items set stock = stock - 1",
        "insert into sales values (1)");
    assertCaptures(items, updated(3));

    run("set binlog_format = 'STATEMENT'", "insert into sales values (2)");

    assertThat(check(items).warned("statement").result().pending()).isEqualTo(3);
    assertReadsWhole(items, "statement", "binlog_format");
  }

  @Test
  default void incidentMeansACompleteRead() {
    assumeTrue(isMariaDb());
    run("create table old (id int primary key, note text) engine = MyISAM");
    Pipeline old = captured("old");
    sync(old).succeeded();
    run("set global max_binlog_stmt_cache_size = 4096, global binlog_stmt_cache_size = 4096");
    try {
      assertThatIllegalStateException()
          .isThrownBy(() -> run("insert into old select seq, repeat('a', 999) from seq_1_to_99"));
    } finally {
      run(
          "set global max_binlog_stmt_cache_size = default, global binlog_stmt_cache_size = default");
    }

    assertReadsWhole(old, "lacks changes");
  }

  /** No server writes such an event, so the test overwrites the type of one in the log's file. */
  @Test
  default void unknownEventMeansACompleteRead() throws IOException {
    run("flush binary logs");
    Pipeline items = givenSyncedItems();
    run("delete from items where id = 2");
    List<String> deletes =
        source().rows("show binlog events in '" + currentFile() + "'").stream()
            .filter(event -> event.contains("|Delete_rows"))
            .toList();
    String folder = source().rows("select @@datadir").get(0);
    try (RandomAccessFile log = new RandomAccessFile(folder + currentFile(), "rw")) {
      log.seek(Long.parseLong(deletes.get(0).split("\\|", -1)[1]) + 4);
      log.write(99);
    }
    run("flush binary logs");

    assertReadsWhole(items);
    assertRows("select id from items", "1", "3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from shops where id = 1",
        "update shelves set id = 11 where id = 10",
        "delete from boxes where id = 100"
      })
  default void cascadeReachesTheChild(String change) {
    Pipeline boxes = givenSyncedBoxes();
    List<String> before = destination().rows("select * from boxes");
    run(change);

    sync(boxes).succeeded();

    assertThat(destination().rows("select * from boxes")).isNotEqualTo(before);
    assertEqualToSource("boxes");
  }

  @Test
  default void parentChangeThatCannotCascadeCostsNothing() {
    Pipeline boxes = givenSyncedBoxes();
    run(
        "insert into shops values (3)",
        "update shops set id = 4 where id = 3",
        "update shelves set label = 'new'",
        "update boxes set shelf = 20 where id = 100");

    assertCaptures(boxes, updated(1));
  }

  @Test
  default void childOfADroppedParentIsReadWhole() {
    Pipeline boxes = givenSyncedBoxes();
    run("delete from shops where id = 1", "set foreign_key_checks = 0", "drop table shops");

    sync(boxes).succeeded();

    assertEqualToSource("boxes");
  }

  private Pipeline givenSyncedBoxes() {
    run(
        "create table shops (id int primary key)",
        """
        create table shelves (label text, id int primary key, shop int,
          foreign key (shop) references shops (id) on delete cascade)""",
        """
        create table boxes (id int primary key, shelf int, inside int,
          foreign key (shelf) references shelves (id) on delete cascade on update cascade,
          foreign key (inside) references boxes (id) on delete set null)""",
        "insert into shops values (1), (2)",
        "insert into shelves values ('a', 10, 1), ('b', 20, 2)",
        "insert into boxes values (100, 10, null), (200, 20, 100), (300, 20, null)");
    Pipeline boxes = captured("boxes");
    sync(boxes).counted(inserted(3));
    return boxes;
  }
}
