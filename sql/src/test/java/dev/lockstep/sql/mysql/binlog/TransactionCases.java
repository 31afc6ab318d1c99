package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.Waits;
import dev.lockstep.testing.OpenTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that become visible at another time than they are logged. */
interface TransactionCases extends BinlogScenario {
  @Test
  default void openTransactionArrivesWhenItCommits() throws SQLException {
    Pipeline items = givenSyncedItems();
    try (OpenTransaction open =
        new OpenTransaction(source(), "update items set stock = 0 where id = 1")) {
      run("update items set stock = 0 where id = 2");
      assertCaptures(items, updated(1));
      open.commit();
    }

    assertCaptures(items, updated(1));
  }

  @Test
  default void xaTransactionArrivesWhenItCommits() {
    Pipeline items = givenSyncedItems();
    run("create table others (id int primary key)");
    prepare("'mine', 'b', 7", "update items set stock = 0 where id = 1");
    prepare("x'00ff'", "insert into others values (1)");
    prepare("'undone'", "delete from items where id = 3");
    run("update items set stock = 0 where id = 2", "flush binary logs");
    assertThat(sync(items).didNotWarn().result().updated()).isOne();

    run("xa commit x'00ff'", "xa rollback 'undone'", "insert into items values ('pin', 4, 0)");
    assertCaptures(items, inserted(1));

    run("xa commit 'mine', 'b', 7");
    assertThat(sync(items).didNotWarn().result().updated()).isOne();
    assertCaptures(items);

    run("xa start 'q'", "delete from items where id = 4", "xa end 'q'", "xa commit 'q' one phase");
    assertCaptures(items, deleted(1));
  }

  @Test
  default void xaTransactionThatWasPreparedBeforeTheFirstLoadArrives() {
    run("create table items (id int primary key)", "insert into items values (1)");
    prepare("'early'", "insert into items values (2)");
    run("flush binary logs");
    Pipeline items = captured("items");
    sync(items).counted(inserted(1));

    run("xa commit 'early'");

    assertReadsWhole(items, "XA");
    assertRows("select id from items", "1", "2");
  }

  /** Returns once the session has ended, since only then can another one end the transaction. */
  private void prepare(String xid, String change) {
    run("xa start " + xid, change, "xa end " + xid, "xa prepare " + xid);
    await("select count(*) = 1 from information_schema.processlist where db = database()");
  }

  private void await(String condition) {
    while (!source().rows(condition).contains("1")) {
      Waits.pause(Duration.ofMillis(20));
    }
  }

  /** With no replica to answer, a semisynchronous commit stays logged and invisible. */
  @ParameterizedTest
  @ValueSource(strings = {"first load", "plain", "tagged", "xa"})
  default void commitThatAwaitsAReplicaIsNotSkipped(String kind) {
    assumeFalse(kind.equals("tagged") && isMariaDb());
    run("create table items (id int primary key)");
    Pipeline items = captured("items");
    if (!kind.equals("first load")) {
      sync(items).succeeded();
    }
    run("insert into items values (1)");
    String[] commit =
        switch (kind) {
          case "tagged" ->
              new String[] {
                "set gtid_next = '" + UUID.randomUUID() + ":some_tag:5000000000'",
                "insert into items values (2)"
              };
          case "xa" -> {
            prepare("'slow'", "insert into items values (2)");
            yield new String[] {"xa commit 'slow'"};
          }
          default -> new String[] {"insert into items values (2)"};
        };
    String setting = "set global rpl_semi_sync_" + (isMariaDb() ? "master_" : "source_");
    if (!isMariaDb()
        && source().rows("show variables like 'rpl_semi_sync_source_enabled'").isEmpty()) {
      run("install plugin rpl_semi_sync_source soname 'semisync_source.so'");
    }
    run(
        setting + "wait_point = 'AFTER_SYNC'",
        setting + "timeout = 170000",
        setting + "enabled = on");
    CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> run(commit));
    try {
      await(
          "select count(*) from information_schema.processlist where state like 'Waiting for semi-sync ACK%'");
      assertThat(sync(items).succeeded().result().inserted()).isOne();
    } finally {
      run(setting + "enabled = off");
      writer.join();
    }

    assertThat(sync(items).didNotWarn().result().inserted()).isOne();
    assertCaptures(items);
  }

  @Test
  default void transactionOfAnotherOriginIsPassedOnce() {
    assumeFalse(isMariaDb());
    Pipeline items = givenSyncedItems();
    String origin = UUID.randomUUID().toString();
    run("set gtid_next = '" + origin + ":77'", "update items set stock = 0 where id = 1");
    run(
        "set gtid_next = '" + origin + ":tag:5000000000'",
        "update items set stock = 0 where id = 2");

    assertCaptures(items, updated(2));
    assertCaptures(items);
    assertThat(statusOf(items).capture().position()).contains(origin + ":77:tag:5000000000");
  }

  @Test
  default void destinationNeverShowsHalfATransfer() {
    run(
        "create table accounts (id int primary key, balance int)",
        "insert into accounts with recursive s (i) as (select 0 union all select i + 1 from s where i < 499) select i, 0 from s");
    Pipeline accounts = captured("accounts");
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> transferUntil(done));
    long updated = 0;
    try {
      for (int cycle = 0; cycle < 8; cycle++) {
        updated += sync(accounts).didNotWarn().result().updated();
        assertRows("select sum(balance) from accounts", "0");
      }
    } finally {
      done.set(true);
      writer.join();
    }

    assertThat(updated).isPositive();
    sync(accounts).didNotWarn();
    check(accounts).passed();
  }

  private void transferUntil(AtomicBoolean done) {
    Random random = new Random(1);
    try (Connection connection = source().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!done.get()) {
        statement.execute(
            "update accounts set balance = balance + 1 where id = " + random.nextInt(500));
        statement.execute(
            "update accounts set balance = balance - 1 where id = " + random.nextInt(500));
        connection.commit();
        Waits.pause(Duration.ofMillis(1));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
