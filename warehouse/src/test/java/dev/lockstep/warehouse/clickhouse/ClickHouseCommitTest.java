package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.testing.TakesTurns;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.RowWrites;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commit by copy and swap, beside other programs, other runs and failures. */
@TakesTurns
final class ClickHouseCommitTest extends TwoDatabases {
  private static final String CREATE_COPY = "CREATE TABLE.*_copy_.*";
  private static final String SWAP = "EXCHANGE.*";
  private static final String THEIR_INSERT = "insert into orders (id, status) values (7, 'theirs')";
  private static final String[] WITH_THEIR_ROW = {"7|theirs", "41|paid", "42|paid", "43|shipped"};

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return ClickHouseDatabase.own();
  }

  private Pipeline givenAChangedOrder() {
    Pipeline orders = givenSyncedOrders();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    return orders;
  }

  /** Acts once, before the first statement that matches. */
  private static Interception.Hook before(String pattern, Runnable action) {
    AtomicBoolean isDone = new AtomicBoolean();
    return (sql, send) -> {
      if (sql.matches(pattern) && !isDone.getAndSet(true)) {
        action.run();
      }
      return send.run();
    };
  }

  /** The first statement that matches takes effect, and nothing is answered from then on. */
  private static Interception.Hook dyingAfter(String pattern, Interception.Hook until) {
    AtomicBoolean isDead = new AtomicBoolean();
    return (sql, send) -> {
      if (!isDead.get()) {
        Transport.Reply reply = until.around(sql, send);
        if (!sql.matches(pattern)) {
          return reply;
        }
        isDead.set(true);
      }
      throw new IOException("killed");
    };
  }

  private void assertTidy() {
    assertThat(destination().tables())
        .map(name -> name.replaceFirst("_\\p{XDigit}{16}_\\d+$", ""))
        .containsExactly("_lockstep_runs", "_lockstep_state", "orders");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {".*ATTACH PARTITION.*", "DELETE.*", ".*ENGINE = Null.*", SWAP, "DETACH.*"})
  void rowThatAnotherProgramInsertsAtAnyStepStays(String step) {
    Pipeline orders = givenAChangedOrder();

    Interception.during(before(step, () -> destination().execute(THEIR_INSERT)), () -> sync(orders))
        .counted(updated(1), unchanged(1));

    assertOrders(WITH_THEIR_ROW);
    assertTidy();
  }

  @Test
  void insertThatBeginsBeforeTheSwapAndEndsAfterItStays() {
    Pipeline orders = givenAChangedOrder();
    String slow =
        "INSERT INTO orders (id, status) SELECT 7 + sleepEachRow(2), 'theirs' FROM numbers(1)";
    List<CompletableFuture<?>> running = new ArrayList<>();
    Runnable begin =
        () -> {
          running.add(CompletableFuture.runAsync(() -> destination().execute(slow)));
          String isSleeping =
              "SELECT 1 FROM system.processes WHERE query LIKE 'INSERT%sleep%' AND read_rows > 0";
          while (!running.get(0).isDone() && destination().rows(isSleeping).isEmpty()) {
            LockSupport.parkNanos(20_000_000);
          }
        };

    Interception.during(before(SWAP, begin), () -> sync(orders)).succeeded();

    running.get(0).join();
    assertOrders(WITH_THEIR_ROW);
  }

  @ParameterizedTest
  @ValueSource(strings = {SWAP, "DETACH.*", ".*DROP PART.*", ".*MOVE PARTITION.*"})
  void nextRunBringsTheRowThatCameJustBeforeTheSwapOfAKilledOne(String last) {
    Pipeline orders = givenAChangedOrder();
    Interception.Hook insert = before(SWAP, () -> destination().execute(THEIR_INSERT));

    Interception.during(dyingAfter(last, insert), () -> sync(orders));

    assertThat(statusOf(orders).cursor()).isEqualTo("2025-05-20T08:00:00");
    sync(orders).counted(unchanged(1));
    assertOrders(WITH_THEIR_ROW);
    assertTidy();
  }

  @Test
  void twoRunsMayEmptyTheOldTableOfAKilledOneAtOnce() {
    Pipeline orders = givenAChangedOrder();
    Interception.Hook insert = before(SWAP, () -> destination().execute(THEIR_INSERT));
    Interception.during(dyingAfter(SWAP, insert), () -> sync(orders));
    Interception.Hook otherRunIsFirst =
        (sql, send) -> {
          if (sql.contains("DROP PART")) {
            destination().execute(sql);
          }
          return send.run();
        };

    Interception.during(otherRunIsFirst, () -> sync(orders)).counted(unchanged(1));

    assertOrders(WITH_THEIR_ROW);
    assertTidy();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '/',
      textBlock =
          """
          update orders set status = 'theirs' where id = 41 / count() FROM %s WHERE status = 'theirs' / 1
          TRUNCATE TABLE orders / count() FROM %s / 0
          ALTER TABLE orders DROP PARTITION tuple() / count() FROM %s / 0
          ALTER TABLE orders ADD COLUMN theirs Int8 DEFAULT 2 / sum(theirs) FROM %s / 6
          """)
  void changeJustBeforeTheSwapIsKeptInTheOldTableAndFailsEachRunUntilThatIsDropped(
      String change, String query, String result) {
    Pipeline orders = givenAChangedOrder();

    Interception.during(before(SWAP, () -> destination().execute(change)), () -> sync(orders))
        .failed("Another program changed \"orders\"", "The commit stands");

    String kept =
        destination().tables().stream()
            .filter(name -> name.contains("_copy_"))
            .findAny()
            .orElseThrow();
    sync(orders).failed("Another program changed", kept);
    assertRows("SELECT " + query.formatted(kept), result);
    destination().execute("drop table " + kept);
    sync(orders).counted(unchanged(1));
    assertTidy();
  }

  /** A part between two others leaves the range of the table's block numbers as it was. */
  @Test
  void partThatIsDroppedAfterItWasCopiedStaysDropped() {
    Pipeline orders = givenAChangedOrder();
    destination()
        .execute("SYSTEM STOP MERGES orders", "insert into orders (id) values (6)", THEIR_INSERT);
    String part = destination().rows("SELECT _part FROM orders WHERE id = 6").get(0);
    Runnable drop = () -> destination().execute("ALTER TABLE orders DROP PART '" + part + "'");

    Interception.during(before("DELETE.*", drop), () -> sync(orders))
        .counted(updated(1), unchanged(1));

    assertOrders(WITH_THEIR_ROW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE.*", SWAP})
  void mergeThatRemovesDeletedRowsIsNoChange(String step) {
    Pipeline orders = givenAChangedOrder();
    sync(orders).succeeded();
    changeOrder(41, "shipped", "2025-05-21 08:00:00");
    Runnable merge = () -> destination().execute("OPTIMIZE TABLE orders FINAL");

    Interception.during(before(step, merge), () -> sync(orders))
        .counted(updated(1), unchanged(1))
        .didNotWarn();

    assertTidy();
  }

  @ParameterizedTest
  @ValueSource(strings = {SWAP, ".*MOVE PARTITION.*_runs.*", ".*MOVE PARTITION.*_loads.*"})
  void runThatIsKilledAfterItsSwapIsInTheHistoryAndInDltsLoadsOnce(String last) {
    destination()
        .execute(
            "create table _dlt_version (version bigint, engine_version bigint, inserted_at timestamp, schema_name text, version_hash text, schema text)",
            "create table _dlt_loads (load_id text, schema_name text, status bigint, inserted_at timestamp, schema_version_hash text)",
            "create table orders (id integer, customer_id integer, status text, created_at timestamp, modified_at timestamp, _dlt_load_id text, _dlt_id text)");
    Pipeline orders = givenAChangedOrder();

    Interception.during(dyingAfter(last, (sql, send) -> send.run()), () -> sync(orders));
    sync(orders).counted(unchanged(1));

    assertRows("select count() from _lockstep_runs where result like '%\"updated\":1%'", "1");
    assertRows("select id from orders join _dlt_loads on load_id = _dlt_load_id", "41", "42", "43");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowsAreFlushedToDiskBeforeTheSwap(boolean isUsersTable) {
    if (isUsersTable) {
      destination().execute("create table orders (id integer, status text)");
    }
    Pipeline orders = givenAChangedOrder();
    List<String> copies = new ArrayList<>();
    String definitions =
        "SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name LIKE '%_copy_%'";
    Runnable look = () -> copies.addAll(destination().rows(definitions));

    Interception.during(before("(?s)INSERT.*_copy_.*", look), () -> sync(orders)).succeeded();

    assertThat(copies)
        .singleElement()
        .asString()
        .contains("fsync_after_insert = 1", "fsync_part_directory = 1");
  }

  /** The changed rows lie in every block of the table, so its index cannot skip any. */
  @Test
  void changeOfAWideTableReadsItsOtherColumnsOnlyNearTheRowsWithTheSameCursor() {
    source()
        .execute(
            "create table wide (id integer primary key, at date, note text)",
            "insert into wide select i, date '2000-01-01' + i * 7, repeat('x', 1000) from generate_series(1, 1000) i");
    destination()
        .execute(
            "CREATE TABLE wide (id Int32, at Date32, note String) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 10");
    Pipeline wide = pipeline("wide").option("cursor", "at");
    sync(wide).counted(inserted(1000));
    source()
        .execute(
            "update wide set note = 'new', at = '2025-01-03' where id % 10 = 5",
            "update wide set note = 'same day' where id = 1000");
    String bytesRead = "SELECT value FROM system.events WHERE event = 'SelectedBytes'";
    long before = Long.parseLong(destination().rows(bytesRead).get(0));

    sync(wide).counted(updated(101));

    assertThat(Long.parseLong(destination().rows(bytesRead).get(0)) - before).isLessThan(500_000);
    assertEqualToSource("wide");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void swapWithoutAReplyIsSettledByReading(boolean arrives) {
    Pipeline orders = givenAChangedOrder();
    List<String> swaps = new ArrayList<>();
    Interception.Hook lose =
        (sql, send) -> {
          if (sql.matches(SWAP) && swaps.add(sql) && swaps.size() == 1) {
            if (arrives) {
              send.run();
            }
            throw new IOException("no reply");
          }
          return send.run();
        };

    Interception.during(lose, () -> sync(orders)).counted(updated(1), unchanged(1));

    assertThat(swaps).hasSize(arrives ? 1 : 2).doesNotHaveDuplicates();
    assertEqualToSource("orders");
    assertTidy();
  }

  @ParameterizedTest
  @ValueSource(strings = {CREATE_COPY, "DELETE.*", SWAP, "DETACH.*"})
  void runThatIsOvertakenAtAnyStepUndoesNothing(String step) {
    Pipeline orders = givenAChangedOrder();
    Runnable overtake =
        () -> {
          changeOrder(42, "newer", "2025-05-21 08:00:00");
          CompletableFuture.supplyAsync(() -> sync(orders)).join().succeeded();
        };

    Interception.during(before(step, overtake), () -> sync(orders)).succeeded();

    assertOrders("41|paid", "42|newer", "43|shipped");
    assertThat(statusOf(orders).cursor()).isEqualTo("2025-05-21T08:00:00");
    assertTidy();
  }

  /** The server's list of tables leaves out one that is renamed while it is read. */
  @Test
  void runThatOverlooksTheWinnersRecordOnceUndoesNothing() {
    Pipeline orders = givenAChangedOrder();
    AtomicBoolean hasCopy = new AtomicBoolean();
    AtomicBoolean overlooks = new AtomicBoolean();
    List<String> oldState = new ArrayList<>();
    Interception.Hook hook =
        (sql, send) -> {
          if (sql.matches(CREATE_COPY) && !hasCopy.getAndSet(true)) {
            changeOrder(42, "newer", "2025-05-21 08:00:00");
            CompletableFuture.supplyAsync(() -> sync(orders)).join().succeeded();
            overlooks.set(true);
          }
          Transport.Reply reply = send.run();
          if (!sql.startsWith("SELECT name, uuid, comment")) {
            return reply;
          }
          String text = new String(reply.body().readAllBytes(), UTF_8);
          List<String> lines = new ArrayList<>(text.lines().toList());
          List<String> state =
              lines.stream().filter(line -> line.startsWith("_lockstep_state_")).toList();
          if (!hasCopy.get()) {
            oldState.clear();
            oldState.addAll(state);
          } else if (overlooks.getAndSet(false)) {
            lines.removeAll(state);
            lines.addAll(oldState);
          }
          byte[] body = String.join("\n", lines).getBytes(UTF_8);
          return new Transport.Reply(new ByteArrayInputStream(body), 0, 0);
        };

    Interception.during(hook, () -> sync(orders)).succeeded();

    assertOrders("41|paid", "42|newer", "43|shipped");
    assertTidy();
  }

  @Test
  void emptyNewTableWhoseCopyIsStoppedAtOnceCommitsNothing() {
    ClickHouseAddress address =
        ClickHouseAddress.parse(Endpoint.parse(destination().url(), folder()));
    Interception.Hook stop =
        (sql, send) -> {
          Transport.Reply reply = send.run();
          if (sql.matches(CREATE_COPY)) {
            String copy = sql.split(" ", -1)[2];
            String stopped = copy.replace("_lockstep_copy_", "_lockstep_stopped_");
            destination().execute("RENAME TABLE " + copy + " TO " + stopped);
          }
          return reply;
        };
    Commits.Head next = new Commits.Head("first", 1, "");
    Supplier<Optional<Commits.Head>> commit =
        () -> {
          SwapCommits commits = ClickHouseCatalog.open(address).commits();
          commits.createWithNextCommit("log", " (id Int32) ENGINE = MergeTree ORDER BY id");
          assertThatThrownBy(() -> commits.commit("log", Optional.empty(), next, RowWrites.NONE))
              .hasMessageContaining("Another writer");
          return commits.head("log");
        };

    Optional<Commits.Head> head = Interception.during(stop, commit);

    assertThat(head).isEmpty();
  }

  @Test
  void definitionThatChangesJustAfterItWasCopiedStays() {
    Pipeline orders = givenAChangedOrder();
    AtomicBoolean isDone = new AtomicBoolean();
    Interception.Hook alter =
        (sql, send) -> {
          Transport.Reply reply = send.run();
          if (sql.matches(CREATE_COPY) && !isDone.getAndSet(true)) {
            destination().execute("ALTER TABLE orders MODIFY COMMENT 'theirs'");
          }
          return reply;
        };

    Interception.during(alter, () -> sync(orders)).counted(updated(1), unchanged(1));

    assertThat(destination().rows("SHOW CREATE TABLE orders").get(0)).contains("theirs");
  }

  /** Each commit adds a row and names it in the head, so a lost or a doubled one shows. */
  @Test
  void racingWritersKeepExactlyTheCommitsThatSucceeded() {
    destination().execute("create table log (id integer)");
    Endpoint endpoint = Endpoint.parse(destination().url(), folder());
    Set<String> succeeded = ConcurrentHashMap.newKeySet();
    AtomicInteger ids = new AtomicInteger();
    Supplier<ClickHouseCatalog> connect =
        () -> ClickHouseCatalog.open(ClickHouseAddress.parse(endpoint));
    Runnable writer =
        () -> {
          Commits commits = connect.get().commits();
          while (succeeded.size() < 8) {
            int id = ids.incrementAndGet();
            Optional<Commits.Head> base = commits.head("log");
            String text = base.map(Commits.Head::text).orElse("") + id + " ";
            List<RowWrites.Insertion> row =
                List.of(new RowWrites.Insertion(List.of("id"), "SELECT " + id, 1));
            try {
              // Every third commit changes only the head.
              commits.commit(
                  "log",
                  base,
                  new Commits.Head("" + id, 1, text),
                  id % 3 == 0 ? RowWrites.NONE : new RowWrites(null, row, List.of()));
              succeeded.add("" + id);
            } catch (LockstepException lost) {
              assertThat(lost.kind()).as("%s", lost).isEqualTo(LockstepException.Kind.TRANSIENT);
              LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1_000_000_000));
            }
          }
        };

    Stream.generate(() -> CompletableFuture.runAsync(writer, work -> new Thread(work).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);

    List<String> named =
        List.of(connect.get().commits().head("log").orElseThrow().text().strip().split(" "));
    assertThat(named).containsAll(succeeded).doesNotHaveDuplicates();
    assertRows(
        "select id from log",
        named.stream().filter(id -> Integer.parseInt(id) % 3 != 0).toArray(String[]::new));
  }

  @Test
  void uploadWhoseFirstRequestFailsWhileTheNextIsReadStartsAgain() {
    source()
        .execute(
            "create table notes (id integer primary key, note text)",
            "insert into notes select i, repeat('x', 1000000) from generate_series(1, 20) i");
    AtomicInteger uploads = new AtomicInteger();
    Interception.Hook failFirst =
        (sql, send) -> {
          if (sql.endsWith("FORMAT RowBinary") && uploads.incrementAndGet() == 1) {
            throw new IOException("no reply");
          }
          return send.run();
        };

    Interception.during(failFirst, () -> sync(pipeline("notes"))).counted(inserted(20));

    assertThat(uploads).hasValue(3);
    assertRows("select uniqExact(id), sum(length(note)) from notes", "20|20000000");
  }

  @Test
  void newTableAppearsWithItsRowsAndOneThatWasDroppedIsMissed() {
    Pipeline orders = givenOrders().option("cursor", "modified_at");
    Runnable look = () -> assertThat(destination().tables()).doesNotContain("orders");
    Interception.during(
        dyingAfter("RENAME.*\"orders\"", before("RENAME.*\"orders\"", look)), () -> sync(orders));
    assertEqualToSource("orders");
    sync(orders).counted(unchanged(1));

    destination().execute("drop table orders");

    sync(orders).counted(inserted(3)).warned("was dropped");
  }

  @Test
  void runWithNothingToDoReadsOnlyTheCatalogUntilAnotherProgramWrites() {
    Pipeline orders = givenSyncedOrders();
    sync(orders).counted(unchanged(1));
    List<String> sent = new ArrayList<>();
    Interception.Hook note =
        (sql, send) -> {
          sent.add(sql);
          return send.run();
        };

    Interception.during(note, () -> sync(orders)).counted(unchanged(1));

    assertThat(sent)
        .hasSizeLessThan(13)
        .allMatch(
            sql ->
                sql.matches(
                    "(?s)(DESCRIBE TABLE|EXPLAIN).*|SELECT.* FROM system\\..*|.*COMMENT COLUMN.*"));
    destination().execute("delete from orders where id = 43");
    sync(orders).succeeded();
    assertEqualToSource("orders");
  }

  @Test
  void usersDefinitionSurvivesASwapAndAWiderKey() {
    destination()
        .execute(
            """
            CREATE TABLE orders (
              id Int32 COMMENT 'the key', customer_id UInt32, status LowCardinality(String) CODEC(ZSTD(3)),
              created_at DateTime('Europe/Berlin'), modified_at DateTime64(3), loud String MATERIALIZED upper(status),
              servers_day Date MATERIALIZED toDate(modified_at),
              INDEX by_status status TYPE set(9), PROJECTION totals (SELECT status, count() GROUP BY status))
            ENGINE = MergeTree PARTITION BY toYYYYMMDD(created_at) ORDER BY (customer_id, id)
            TTL created_at + INTERVAL 50 YEAR SETTINGS index_granularity = 512 COMMENT 'mine'""",
            "CREATE TABLE feed (id Int32) ENGINE = Null",
            "CREATE MATERIALIZED VIEW into_orders TO orders AS SELECT id, 'fed' AS status, now() AS created_at FROM feed");
    String definition = destination().rows("SHOW CREATE TABLE orders").get(0);
    Pipeline orders = givenAChangedOrder();

    sync(orders).counted(updated(1), unchanged(1));

    assertRows("SHOW CREATE TABLE orders", definition);
    assertRows("select servers_day from orders where id = 41", "2025-05-18");
    assertRows("select status, count() from orders group by status", "paid|2", "shipped|1");
    source()
        .execute(
            "alter table orders alter column id type bigint",
            "insert into orders values (5000000000, 1, 'big', '2025-05-01', '2025-05-22')");
    sync(orders).succeeded();
    assertRows("SHOW CREATE TABLE orders", definition.replace("`id` Int32", "`id` Int64"));
    destination().execute("insert into feed values (1)");
    assertRows(
        "select id, loud from orders",
        "1|FED",
        "41|PAID",
        "42|PAID",
        "43|SHIPPED",
        "5000000000|BIG");
  }

  @Test
  void tableWithLightweightUpdatesIsRefusedUntilTheyAreTurnedOff() {
    Pipeline orders = givenAChangedOrder();
    destination()
        .execute(
            "ALTER TABLE orders MODIFY SETTING enable_block_number_column = 1, enable_block_offset_column = true",
            "ALTER TABLE orders UPDATE status = 'theirs' WHERE id = 41 SETTINGS alter_update_mode = 'lightweight_force'");

    sync(orders).failed("lightweight updates", "APPLY PATCHES", "RESET SETTING");

    destination()
        .execute(
            "ALTER TABLE orders APPLY PATCHES",
            "ALTER TABLE orders RESET SETTING enable_block_offset_column");
    sync(orders).counted(updated(1), unchanged(1));
    assertOrders("41|theirs", "42|paid", "43|shipped");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ReplacingMergeTree ORDER BY id | SELECT 1 | the engine ReplacingMergeTree
          MergeTree ORDER BY id | CREATE MATERIALIZED VIEW totals ENGINE = Memory AS SELECT id FROM orders | materialized view totals
          MergeTree ORDER BY id | ALTER TABLE orders DETACH PARTITION tuple() | detached parts
          """)
  void tableThatASwapWouldHarmIsRefusedByName(String engine, String statement, String reason) {
    destination()
        .execute(
            "CREATE TABLE orders (id Int32, status String) ENGINE = " + engine,
            "insert into orders values (1, 'theirs')",
            statement);
    List<String> tables = destination().tables();

    sync(givenOrders().option("strategy", "merge")).failed("\"orders\"", reason);

    assertThat(destination().tables()).isEqualTo(tables);
  }
}
