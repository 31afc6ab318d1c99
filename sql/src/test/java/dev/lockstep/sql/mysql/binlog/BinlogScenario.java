package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.MariaDbServer;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Scenario;

/** A source with a binary log, on a server that no other test class uses. */
interface BinlogScenario extends Scenario {
  MariaDbServer server();

  default MariaDbDatabase shop() {
    return (MariaDbDatabase) source();
  }

  /** Runs statements in one session of the source. */
  default void run(String... sql) {
    shop().executeOwn(sql);
  }

  default boolean isMariaDb() {
    return server().isMariaDb();
  }

  default Pipeline captured(String... tables) {
    return pipeline(tables).option("capture", "log");
  }

  /** Items 1 to 3, after their first sync. */
  default Pipeline givenSyncedItems() {
    run(
        "create table items (name varchar(20), id int primary key, stock int)",
        "insert into items values ('bolt', 1, 10), ('nut', 2, 20), ('washer', 3, 30)");
    Pipeline items = captured("items");
    sync(items).counted(Outcome.inserted(3));
    return items;
  }

  /** Syncs, and asserts that exactly these rows were read, and that the table is then equal. */
  default void assertCaptures(Pipeline table, Outcome.Count... counts) {
    sync(table).counted(counts).didNotWarn();
    check(table).passed();
  }

  /** Syncs, and asserts a complete read for this reason, after which the log is used again. */
  default void assertReadsWhole(Pipeline table, String... reason) {
    sync(table).warned("whole table").warned(reason);
    assertCaptures(table);
  }

  default long globalStatus(String name) {
    return Long.parseLong(
        source().rows("show global status like '" + name + "'").get(0).split("\\|", -1)[1]);
  }

  default String currentFile() {
    return source()
        .rows(isMariaDb() ? "show master status" : "show binary log status")
        .get(0)
        .split("\\|", -1)[0];
  }
}
