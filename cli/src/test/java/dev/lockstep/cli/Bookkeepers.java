package dev.lockstep.cli;

import dev.lockstep.testing.MariaDbDatabase;
import dev.lockstep.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A steady load of inserts, updates, key changes and deletes, which outlasts restarts of its
 * server. Each transaction moves an amount between rows, so a table's amounts add up to 0 at every
 * instant.
 */
final class Bookkeepers implements AutoCloseable {
  /** One has an integer key, and the other a key of text and an integer. */
  static final List<String> TABLES = List.of("accounts", "branches");

  private static final int ROWS = 20_000;

  /** Of each table. A writer owns the ids with one remainder, so that none waits for another. */
  private static final int WRITERS = 2;

  private static final int CHANGES_PER_TRANSACTION = 5;

  private final TestDatabase source;
  private final long nanosPerTransaction;
  private final List<CompletableFuture<Void>> writers = new ArrayList<>();
  private final AtomicLong changes = new AtomicLong();
  private volatile boolean isClosed;

  /** Creates the tables, and one more that never changes, and starts to write. */
  Bookkeepers(TestDatabase source, int changesPerSecond, Random random) {
    this.source = source;
    this.nanosPerTransaction =
        TimeUnit.SECONDS.toNanos((long) CHANGES_PER_TRANSACTION * WRITERS * TABLES.size())
            / changesPerSecond;
    source.execute("create table idle (id integer primary key)", "insert into idle values (1)");
    for (String table : TABLES) {
      source.execute(
          "create table %s (region varchar(9), id integer, amount bigint, note varchar(40), primary key (%s))"
              .formatted(table, table.equals("accounts") ? "id" : "id, region"),
          "insert into %s select 'north', i, 0, null from generate_series(1, %s) as series(i)"
              .formatted(table, ROWS));
      for (int writer = 0; writer < WRITERS; writer++) {
        Writer work = new Writer(table, writer, new Random(random.nextLong()));
        writers.add(CompletableFuture.runAsync(work, task -> new Thread(task).start()));
      }
    }
  }

  /** The changes of the transactions that are known to have committed. */
  long changes() {
    return changes.get();
  }

  @Override
  public void close() {
    isClosed = true;
    writers.forEach(CompletableFuture::join);
  }

  private final class Writer implements Runnable {
    private final String table;
    private final int remainder;
    private final Random random;
    private final List<Integer> ids = new ArrayList<>();

    /** Ids without a row. They are used again, so that keys come back. */
    private final List<Integer> free = new ArrayList<>();

    Writer(String table, int remainder, Random random) {
      this.table = table;
      this.remainder = remainder;
      this.random = random;
    }

    @Override
    public void run() {
      while (!isClosed) {
        try (Connection connection = source.connect();
            Statement statement = connection.createStatement()) {
          if (source instanceof MariaDbDatabase) {
            // The test server otherwise answers a commit that a crash can still undo.
            statement.execute("set global innodb_flush_log_at_trx_commit = 1");
          }
          readIds(statement);
          for (long due = System.nanoTime(); !isClosed; due += nanosPerTransaction) {
            LockSupport.parkNanos(due - System.nanoTime());
            transact(statement);
          }
        } catch (SQLException e) {
          if (!String.valueOf(e.getSQLState()).matches("08...|57P0.|70100")) {
            throw new IllegalStateException("A writer failed for another cause than a restart", e);
          }
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
      }
    }

    /** After a lost connection, only the table knows whether the last commit took effect. */
    private void readIds(Statement statement) throws SQLException {
      ids.clear();
      free.clear();
      boolean[] used = new boolean[ROWS + ROWS / 10];
      try (ResultSet rows = statement.executeQuery("select id from " + table)) {
        while (rows.next()) {
          used[rows.getInt(1)] = true;
        }
      }
      for (int id = remainder; id < used.length; id += WRITERS) {
        (used[id] ? ids : free).add(id);
      }
    }

    private void transact(Statement statement) throws SQLException {
      int deleted = take(ids);
      int moved = take(ids);
      int heir = take(ids);
      int payer = take(ids);
      int inserted = take(free);
      int movedTo = random.nextBoolean() ? take(free) : moved;
      int payment = random.nextInt(1000);
      boolean commits = random.nextInt(20) > 0;
      statement.execute("begin");
      long estate;
      try (ResultSet row =
          statement.executeQuery("select amount from %s where id = %s".formatted(table, deleted))) {
        row.next();
        estate = row.getLong(1);
      }
      for (String change :
          List.of(
              "delete from %s where id = " + deleted,
              "update %s set amount = amount + " + estate + " where id = " + heir,
              "update %s set amount = amount - " + payment + " where id = " + payer,
              "insert into %%s values ('south', %s, %s, 'año %s')"
                  .formatted(inserted, payment, random.nextLong()),
              "update %%s set id = %s, region = '%s' where id = %s"
                  .formatted(
                      movedTo, List.of("east", "EAST", "über").get(random.nextInt(3)), moved))) {
        statement.execute(change.formatted(table));
      }
      statement.execute(commits ? "commit" : "rollback");
      changes.addAndGet(commits ? CHANGES_PER_TRANSACTION : 0);
      ids.addAll(
          commits ? List.of(heir, payer, inserted, movedTo) : List.of(heir, payer, deleted, moved));
      free.add(commits ? deleted : inserted);
      if (movedTo != moved) {
        free.add(commits ? moved : movedTo);
      }
    }

    private int take(List<Integer> from) {
      return from.remove(random.nextInt(from.size()));
    }
  }
}
