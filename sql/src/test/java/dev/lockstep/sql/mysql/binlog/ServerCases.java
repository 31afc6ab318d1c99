package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.connector.Waits;
import dev.lockstep.testing.InFullRun;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The server's settings, the user's rights, and what happens to the log itself. */
interface ServerCases extends BinlogScenario {
  @Test
  default void purgedLogMeansACompleteRead() {
    Pipeline items = givenSyncedItems();
    run("delete from items where id = 2", "flush binary logs");
    purge();

    assertThat(statusOf(items).capture().behindBytes()).isNull();
    assertReadsWhole(items, "purged");
  }

  @Test
  default void idleTableLeavesAFileBeforeThatIsPurged() {
    Pipeline items = givenSyncedItems();
    String first = statusOf(items).capture().position();
    run("create table others (note text)", "insert into others values (repeat('a', 50000))");
    assertCaptures(items);
    assertThat(statusOf(items).capture().position()).isEqualTo(first);

    run("flush binary logs");
    assertThat(statusOf(items).capture().behindBytes()).isBetween(50_000L, 53_000L);
    assertCaptures(items);
    purge();
    run("delete from items where id = 2");

    assertCaptures(items, deleted(1));
  }

  @Test
  @InFullRun
  default void idleTableSavesItsPositionAfterMuchLog() {
    run("flush binary logs");
    Pipeline items = givenSyncedItems();
    run("create table others (note longtext)");
    run("insert into others values (repeat('a', 9000000)), (repeat('a', 9000000))");

    assertCaptures(items);

    assertThat(statusOf(items).capture().behindBytes()).isZero();
  }

  /** MariaDB keeps a file until InnoDB no longer needs it to recover from a crash. */
  private void purge() {
    while (source().rows("show binary logs").size() > 1) {
      run("flush no_write_to_binlog engine logs", "purge binary logs to '" + currentFile() + "'");
      Waits.pause(Duration.ofMillis(50));
    }
  }

  /** The new log has the same file, and is as long, with as many transactions. */
  @Test
  default void resetLogIsNotTakenForTheOldOne() {
    String reset = isMariaDb() ? "reset master" : "reset binary logs and gtids";
    Pipeline items = givenSyncedItems();
    run(reset, "update items set stock = 1 where id = 1");
    sync(items).warned("reset");
    // A file is known by the second in which it was begun.
    Waits.pause(Duration.ofSeconds(1));

    run(reset, "update items set stock = 1 where id = 2");

    assertReadsWhole(items, "reset");
  }

  @Test
  default void restoredDestinationCatchesUp() {
    Pipeline items = givenSyncedItems();
    destination()
        .execute(
            "create table rows_then as table items",
            "create table state_then as table _lockstep_state");
    run("delete from items where id = 2", "insert into items values ('pin', 4, 0)");
    assertCaptures(items, inserted(1), deleted(1));
    destination()
        .execute(
            "truncate items, _lockstep_state",
            "insert into items table rows_then",
            "insert into _lockstep_state table state_then");

    sync(items).succeeded();

    assertEqualToSource("items");
  }

  @Test
  @InFullRun
  default void logIsFollowedOverARestartButNotOverACrash() throws IOException {
    Pipeline items = givenSyncedItems();
    run("update items set stock = 0 where id = 1");
    server().restart("--binlog-checksum=NONE");
    run("update items set stock = 0 where id = 2");
    server().restart();
    run("update items set stock = 0 where id = 3");
    assertCaptures(items, updated(3));

    run("delete from items where id = 1");
    shop().crashServer();

    assertReadsWhole(items, "crashed");
  }

  @Test
  default void printedSqlGivesAReaderWhatItLacks() {
    run("create table items (id int primary key)", "insert into items values (1), (2)");
    Pipeline items = asReader("", "grant select on items to %s");
    run("set global binlog_format = 'MIXED'");
    try {
      plan(items)
          .found(Finding.Check.CAPTURE, Finding.Level.ERROR, 2, "MIXED", "REPLICATION CLIENT");
      sync(items).failed("binlog_format", "GRANT REPLICATION SLAVE");
      run("grant replication client on *.* to " + reader());
      List<String> sql = items.captureSetupSql();
      run("set global binlog_format = 'ROW'");
      sync(items).failed("GRANT REPLICATION SLAVE");

      assertThat(sql).hasSize(2);
      run(sql.toArray(String[]::new));
    } finally {
      run("set global binlog_format = 'ROW'");
    }

    sync(items).counted(inserted(2));
    run("delete from items where id = 1");
    assertCaptures(items, deleted(1));
  }

  @Test
  default void parentThatTheReaderCannotSeeMeansACompleteRead() {
    run(
        "create table shops (id int primary key)",
        "create table items (id int primary key, shop int, foreign key (shop) references shops (id) on delete cascade)",
        "insert into shops values (1), (2)",
        "insert into items values (1, 1), (2, 2), (3, 2)");
    Pipeline items =
        asReader(
            "",
            "grant select on items to %s",
            "grant replication slave, replication client on *.* to %s");
    sync(items).succeeded();
    run("delete from shops where id = 1");

    sync(items).succeeded();

    assertRows("select id from items", "2", "3");
    run("grant select on shops to " + reader());
    sync(items).succeeded();
    assertCaptures(items);
  }

  /** MySQL makes a certificate for itself. */
  @Test
  default void logIsReadOverTls() {
    assumeFalse(isMariaDb());
    run("create table items (id int primary key)");
    Pipeline items =
        asReader("require ssl", "grant select, replication slave, replication client on *.* to %s");
    sync(items).succeeded();
    run("insert into items values (1)");

    assertCaptures(items, inserted(1));
  }

  private String reader() {
    return "reader_" + shop().name() + "@'127.0.0.1'";
  }

  private Pipeline asReader(String requirements, String... grants) {
    run("create user " + reader() + " identified by 'secret' " + requirements);
    for (String grant : grants) {
      run(grant.replace("%s", reader()));
    }
    return toDestination()
        .from(shop().url("reader_" + shop().name(), "secret", shop().port()))
        .tables("items")
        .option("capture", "log");
  }

  @Test
  @InFullRun
  default void serverThatWouldNotLogTheTableIsRefused() throws IOException {
    Pipeline items = givenSyncedItems();
    try {
      server().restart("--binlog-ignore-db=" + shop().name());
      sync(items).failed("binlog_ignore_db", "items");

      server().restart("--binlog-do-db=other");
      sync(items).failed("binlog_do_db", "items");

      server().restart("--binlog-do-db=other", "--binlog-do-db=" + shop().name());
      plan(items).found(Finding.Check.CAPTURE, Finding.Level.WARNING, 1, "TRUNCATE");
      assertReadsWhole(items, "logging");

      server().restart("--skip-log-bin");
      sync(items).failed("log_bin");
    } finally {
      server().restart();
    }
  }

  /** Only the thread that applies changes is started, so the server connects to nothing. */
  @Test
  @InFullRun
  default void replicaThatDoesNotLogItsUpdatesIsRefused() throws IOException {
    Pipeline items = givenSyncedItems();
    String source = isMariaDb() ? "master to master_host" : "replication source to source_host";
    try {
      server().restart(isMariaDb() ? "--log-slave-updates=OFF" : "--log-replica-updates=OFF");
      run(
          "change "
              + source
              + " = '127.0.0.1', "
              + (isMariaDb() ? "master" : "source")
              + "_port = "
              + shop().port(),
          "start replica sql_thread");

      sync(items).failed("replica", "_updates");
    } finally {
      run("stop replica", "reset replica all");
      server().restart();
    }
    check(items).passed();
  }

  @Test
  default void printedSqlTurnsGtidsOn() {
    assumeFalse(isMariaDb());
    Pipeline items = givenSyncedItems();
    for (String mode : List.of("ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF")) {
      run("set global gtid_mode = " + mode);
    }
    run("delete from items where id = 1");
    try {
      sync(items).failed("gtid_mode");
    } finally {
      run(items.captureSetupSql().toArray(String[]::new));
      run("reset persist");
    }

    // The server now refuses to send the transaction that has no GTID.
    assertReadsWhole(items);
  }
}
