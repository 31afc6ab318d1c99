package dev.lockstep.sql.postgres.capture;

import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.Waits;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A PostgreSQL source whose log is read into another PostgreSQL database. */
abstract class CapturedPostgres extends TwoDatabases {
  static final String WHOLE = "The whole table is read";

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }

  Pipeline captured(String... tables) {
    return pipeline(tables).option("capture", "log");
  }

  /** Creates a table with the rows 1 to 3, and syncs it. */
  Pipeline givenCaptured(String table) {
    source()
        .execute(
            "create table " + table + " (id integer primary key, status text)",
            "insert into " + table + " values (1, 'a'), (2, 'b'), (3, 'c')");
    sync(captured(table)).counted(Outcome.inserted(3)).didNotWarn();
    return captured(table);
  }

  /** Values of this database's replication slots. */
  List<String> slots(String value) {
    return source()
        .rows("select " + value + " from pg_replication_slots where database = current_database()");
  }

  List<String> published() {
    return source().rows("select tablename from pg_publication_tables order by 1");
  }

  /** The bytes of log that the slot has not confirmed. */
  long unconfirmed() {
    return Long.parseLong(slots("pg_current_wal_insert_lsn() - confirmed_flush_lsn").get(0));
  }

  /** Writes log that belongs to no table. */
  void writeLog(int megabytes) {
    source()
        .execute(
            "select txid_current(), pg_logical_emit_message(true, 'filler', repeat('x', %d))"
                .formatted(megabytes << 20));
  }

  /** A run's stream ends a moment after the run. */
  void awaitFreeSlot() {
    await(() -> !slots("active").contains("true"));
  }

  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Waits.pause(Duration.ofMillis(10));
    }
  }
}
