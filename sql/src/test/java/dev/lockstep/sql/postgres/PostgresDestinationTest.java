package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.Steps;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only PostgreSQL has: grants, snapshots, foreign key actions, partitions, collations. */
final class PostgresDestinationTest extends TwoPostgresDatabases {
  @Test
  void viewGrantAndIndexSurviveReplace() {
    Pipeline orders = givenOrders();
    sync(orders).counted(inserted(3));
    destination()
        .execute(
            "create view paid as select id from orders where status = 'paid'",
            "grant select on orders to pg_monitor",
            "create index orders_by_status on orders (status)");
    source().execute("delete from orders where id = 41");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(1), deleted(1));

    assertRows("select id from paid", "42");
    assertRows("select has_table_privilege('pg_monitor', 'orders', 'select')", "true");
    assertRows("select tablename from pg_indexes where indexname = 'orders_by_status'", "orders");
  }

  @Test
  void autovacuumLeavesAFirstLoadAloneUntilItIsPublished() {
    Pipeline orders = givenOrders().option("chunk", "1");
    String options =
        "select reloptions from pg_class where relname ~ '^(orders|_lockstep_load_.*)$'";

    sync(Steps.afterChunk(1, orders, () -> assertRows(options, "{autovacuum_enabled=false}")))
        .counted(inserted(3));

    assertRows(options, "NULL");
  }

  @Test
  void olderSnapshotSeesEveryOldRowAfterReplace() throws SQLException {
    Pipeline readings = givenSyncedReadings();
    source().execute("update readings set batch = 2");

    try (Connection reader = destination().connect()) {
      reader.setAutoCommit(false);
      reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      // Takes the snapshot without a lock on the table, which would hold a TRUNCATE back.
      run(reader, "select 1");

      sync(readings).counted(inserted(2000), deleted(2000));

      assertThat(batchesSeenBy(reader)).isEqualTo("2000 of {1}");
      reader.commit();
      assertThat(batchesSeenBy(reader)).isEqualTo("2000 of {2}");
    }
  }

  @Test
  void concurrentReaderSeesAllOldRowsOrAllNewOnes() throws SQLException {
    Pipeline readings = givenSyncedReadings();
    source().execute("update readings set batch = 2");
    Set<String> seen = new HashSet<>();

    try (Connection reader = destination().connect()) {
      seen.add(batchesSeenBy(reader));
      CompletableFuture<Outcome> replace = CompletableFuture.supplyAsync(() -> sync(readings));
      while (!replace.isDone()) {
        seen.add(batchesSeenBy(reader));
      }
      replace.join().counted(inserted(2000), deleted(2000));
      seen.add(batchesSeenBy(reader));
    }

    assertThat(seen).containsExactlyInAnyOrder("2000 of {1}", "2000 of {2}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace"})
  void linesThatCascadeOnDeleteStayWhenTheirOrderChanges(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    destination()
        .execute(
            "create table lines (order_id integer references orders on delete cascade, item text)",
            "insert into lines values (42, 'pen'), (42, 'ink')");
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(2));

    assertRows(
        "select status, item from lines join orders on id = order_id", "paid|pen", "paid|ink");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace", "scd2"})
  void unchangedRowsAreNotWritten(String strategy) {
    Pipeline orders = givenOrders().option("strategy", strategy);
    sync(orders).counted(inserted(3));
    String versions = "select id, xmin, ctid from orders where id <> 42 order by id";
    List<String> before = destination().rows(versions);
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1), unchanged(2));

    assertThat(destination().rows(versions)).hasSize(2).isEqualTo(before);
  }

  @Test
  void transactionThatCommitsLateArrivesWithinLookback() throws SQLException {
    Pipeline orders = givenSyncedOrders();

    try (Connection slow = source().connect()) {
      slow.setAutoCommit(false);
      run(slow, "insert into orders (id, modified_at) values (44, '2025-05-20 08:00:00')");
      addOrder(45, "2025-05-20 08:30:00");
      sync(orders).counted(inserted(1), unchanged(1)).savedCursor("2025-05-20T08:30:00");
      slow.commit();
    }

    sync(orders).counted(inserted(1), unchanged(1));
    assertEqualToSource("orders");
  }

  @Test
  void selfReferencingRowsLoadMoveAndGoInAnyOrder() {
    String staff = "create table staff (id integer primary key, boss integer references staff)";
    destination().execute(staff);
    source().execute(staff, "insert into staff values (1, 3), (2, 3), (3, 4), (4, null)");
    sync(pipeline("staff").option("chunk", "2")).counted(inserted(4));
    refill("staff", "(1, 5), (2, 1), (5, 6), (6, null)");

    sync(pipeline("staff")).counted(inserted(2), updated(2), deleted(2));

    assertEqualToSource("staff");
  }

  @Test
  void rowMovesBetweenPartitions() {
    Pipeline orders = givenOrders().option("columns", "id", "status");
    destination()
        .execute(
            "create table orders (id integer, status text) partition by list (status)",
            "create table paid partition of orders for values in ('paid')",
            "create table others partition of orders default");
    sync(orders).counted(inserted(3));
    changeOrder(43, "paid", "2025-05-20 08:00:00");
    source().execute("delete from orders where id = 42");

    sync(orders).counted(updated(1), unchanged(1), deleted(1));

    assertRows("select tableoid::regclass, id from orders", "paid|41", "paid|43");
  }

  /** Rows of different partitions share a ctid. */
  @Test
  void keylessReplaceDeletesFromOnePartitionOnly() {
    source().execute("create table marks (n integer)", "insert into marks values (1), (2)");
    destination()
        .execute(
            "create table marks (n integer) partition by list (n)",
            "create table ones partition of marks for values in (1)",
            "create table twos partition of marks for values in (2)");
    sync(pipeline("marks")).counted(inserted(2));
    source().execute("delete from marks where n = 1");

    sync(pipeline("marks")).counted(unchanged(1), deleted(1));

    assertRows("select n from marks", "2");
  }

  @Test
  void identityTakesTheSourcesValuesAndGeneratedColumnsComputeTheirOwn() {
    String items =
        """
        create table items (
          id integer generated always as identity primary key,
          price integer,
          doubled integer generated always as (price * 2) stored)
        """;
    source().execute(items, "insert into items overriding system value values (70, 5), (80, 6)");
    destination()
        .execute(items, "alter table items add arrival integer generated always as identity");
    Pipeline pipeline = pipeline("items").option("strategy", "merge");
    sync(pipeline).counted(inserted(2));
    source()
        .execute(
            "update items set price = 7 where id = 70",
            "insert into items overriding system value values (90, 8)");

    sync(pipeline).counted(inserted(1), updated(1), unchanged(1));

    assertRows("select id, price, doubled from items", "70|7|14", "80|6|12", "90|8|16");
    assertRows("select count(distinct arrival) from items", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"citext", "text collate ignoring_case"})
  void newSpellingOfACaseInsensitiveKeyReplacesTheOld(String type) {
    for (TestDatabase side : List.of(source(), destination())) {
      ignoreCase(side);
      side.execute("create table codes (code %1$s primary key, label %1$s)".formatted(type));
    }
    refill("codes", "('abc', 'x'), ('def', 'x')");
    sync(pipeline("codes")).counted(inserted(2));
    refill("codes", "('ABC', 'x'), ('def', 'X')");

    sync(pipeline("codes")).counted(inserted(1), updated(1), deleted(1));

    assertRows("select * from codes", "ABC|x", "def|X");
  }

  @ParameterizedTest
  @ValueSource(strings = {"citext", "text collate ignoring_case"})
  void destinationsCollationDoesNotJoinDistinctKeys(String type) {
    ignoreCase(destination());
    destination()
        .execute(
            "create table codes (code " + type + ", n integer)",
            "insert into codes values ('abc', 1)");
    source()
        .execute(
            "create table codes (code text primary key, n integer)",
            "insert into codes values ('abc', 1), ('ABC', 2)");
    Pipeline codes = pipeline("codes").option("strategy", "merge");

    sync(codes).counted(inserted(1), unchanged(1));
    sync(codes).counted(unchanged(2));

    assertRows("select * from codes", "abc|1", "ABC|2");
  }

  @Test
  void wideningThatAViewBlocksIsRefusedByName() {
    Pipeline orders = givenSyncedOrders();
    destination().execute("create view order_report as select status from orders");
    source().execute("alter table orders alter column status type varchar(60)");
    changeOrder(42, "waiting for the second instalment", "2025-05-20 08:00:00");

    sync(orders).failed("status", "order_report");

    assertOrders("41|paid", "42|pending", "43|shipped");
  }

  private Pipeline givenSyncedReadings() {
    source()
        .execute("create table readings as select n, 1 as batch from generate_series(1, 2000) n");
    sync(pipeline("readings")).counted(inserted(2000));
    return pipeline("readings");
  }

  @ParameterizedTest
  @ValueSource(strings = {"citext", "text collate ignoring_case"})
  void newSpellingOfAKeyDoesNotVouchForTheOld(String type) {
    ignoreCase(source());
    source().execute("create table codes (code %s primary key, revision integer)".formatted(type));
    destination().execute("create table codes (code text primary key, revision integer)");
    refill("codes", "('abc', 1), ('def', 2)");
    Pipeline codes = pipeline("codes").option("cursor", "revision");
    sync(codes).counted(inserted(2));
    source().execute("update codes set code = 'ABC', revision = 3 where code = 'abc'");
    sync(codes).succeeded();

    Checked.heal(codes).passed(Checked.healed(1));

    assertRows("select code from codes", "ABC", "def");
  }

  private static void ignoreCase(TestDatabase database) {
    database.execute(
        "create extension citext",
        """
        create collation ignoring_case (
          provider = icu, locale = 'und-u-ks-level2', deterministic = false)
        """);
  }

  private static String batchesSeenBy(Connection reader) throws SQLException {
    try (Statement statement = reader.createStatement();
        ResultSet result =
            statement.executeQuery("select count(*), array_agg(distinct batch) from readings")) {
      result.next();
      return result.getLong(1) + " of " + result.getString(2);
    }
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Test
  void vacuumFullIsNoLossOfTheTable() {
    Pipeline orders = givenSyncedOrders();
    destination().execute("vacuum full orders");

    sync(orders).counted(unchanged(1)).didNotWarn();
  }

  @Test
  void zeroDateInATextCursorCountsAsNull() {
    source()
        .execute(
            "create table t (id integer primary key, at text)",
            "insert into t values (1, '0000-00-00 00:00:00'), (2, '2025-05-19')");

    sync(pipeline("t").option("cursor", "at")).counted(inserted(2)).warned("NULL");
  }

  @Test
  void sourceInTheSameDatabaseKeepsItsOwnCurrentSchema() {
    destination()
        .execute(
            "create schema shop",
            "create table shop.notes as select 'wanted' as note",
            "create table public.notes as select 'other' as note");

    sync(Pipeline.to(destination().url() + "?schema=copy")
            .from(destination().url() + "?currentSchema=shop")
            .tables("notes"))
        .counted(inserted(1));

    assertRows("select note from copy.notes", "wanted");
  }
}
