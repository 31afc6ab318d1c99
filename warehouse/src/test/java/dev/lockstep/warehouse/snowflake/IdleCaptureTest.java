package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.TableStatus;
import dev.lockstep.testing.Receiver;
import dev.lockstep.testing.RunningLoop;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Checked;
import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.testing.contract.TwoDatabases;
import dev.lockstep.warehouse.StateTableCommits;
import dev.lockstep.warehouse.snowflake.StandInSession.Moment;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** PostgreSQL's log moves on, and the warehouse sleeps while the captured tables do not change. */
final class IdleCaptureTest extends TwoDatabases {
  private final List<String> wakes = new CopyOnWriteArrayList<>();
  private final Set<String> cachedQueries = ConcurrentHashMap.newKeySet();
  private Pipeline orders;

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return SnowflakeDatabase.standIn();
  }

  @BeforeEach
  void captureOrders() {
    orders = captured(givenOrders());
    sync(orders).counted(inserted(3));
    watch(this::countWake);
  }

  /** An idle table's position moves after a quarter of max_log. */
  private static Pipeline captured(Pipeline pipeline) {
    return pipeline.option("capture", "log").option("max_log", "4m");
  }

  private void watch(StandInSession.Watcher watcher) {
    ((SnowflakeDatabase) destination()).watch(watcher);
  }

  /** Snowflake's result cache answers a repeated SELECT until something is written. */
  private void countWake(Moment moment, String sql) {
    if (moment != Moment.BEFORE || SnowflakeDatabase.needsNoWarehouse(sql)) {
      return;
    }
    if (!sql.startsWith("SELECT")) {
      cachedQueries.clear();
      wakes.add(sql);
    } else if (cachedQueries.add(sql)) {
      wakes.add(sql);
    }
  }

  /** Writes 1.5 MB that belong to no table, and returns a place just before their end. */
  private String writeLog() {
    return source()
        .rows("select pg_logical_emit_message(true, 'filler', repeat('x', 3 << 19))")
        .get(0);
  }

  private boolean slotHasReached(String position) {
    return source()
        .rows(
            "select 1 from pg_replication_slots where database = current_database() and confirmed_flush_lsn >= '%s'"
                .formatted(position))
        .contains("1");
  }

  private void awaitSlotAt(String position) {
    RunningLoop.await(() -> "the slot at " + position, () -> slotHasReached(position));
  }

  @Test
  void idleTablesReleaseTheirSlotAndStayFreshWithoutAWake() {
    givenMovements(3);
    try (Receiver receiver = Receiver.start()) {
      Pipeline both =
          captured(
              Pipeline.of(
                  Map.of(
                      "source", source().url(),
                      "destination", destination().url(),
                      "webhook", receiver.webhookUrl(),
                      "tables", List.of("orders", "movements"))));
      for (int run = 0; run < 3; run++) {
        assertThat(both.sync().ok()).isTrue();
      }
      both.status();
      wakes.clear();

      for (int run = 0; run < 3; run++) {
        String end = writeLog();
        List<SyncResult> results = both.sync().tables();

        results.forEach(result -> Outcome.of(result).counted().didNotWarn());
        awaitSlotAt(end);
        for (TableStatus status : both.status()) {
          SyncResult result =
              results.stream().filter(one -> one.table().equals(status.table())).findAny().get();
          assertThat(status.lastSync()).isEqualTo(result.startedAt());
          assertThat(status.capture().position()).isEqualTo(result.capture().position());
        }
      }

      assertThat(wakes).isEmpty();
      assertThat(receiver.alerts()).isEmpty();
    }
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    sync(orders).counted(updated(1)).didNotWarn();
    assertThat(wakes).isNotEmpty();
    source().execute("delete from movements where id = 1");
    sync(captured(pipeline("movements"))).counted(deleted(1)).didNotWarn();
    Checked.check(orders).passed();
  }

  @Test
  void idleLoopReleasesItsSlotWithoutAWake() {
    try (RunningLoop loop = RunningLoop.of(orders)) {
      awaitSlotAt(writeLog());
      loop.awaitSync("orders");
      wakes.clear();

      awaitSlotAt(writeLog());
      awaitSlotAt(writeLog());

      assertThat(wakes).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BEFORE", "AFTER"})
  void runThatEndsAtItsNoteLosesNoLog(Moment end) {
    String log = writeLog();
    watch(
        (moment, sql) -> {
          if (moment == end && sql.startsWith("COMMENT")) {
            throw new SQLException("killed by the test", "42000");
          }
        });
    sync(orders).failed("killed");
    if (end == Moment.BEFORE) {
      assertThat(slotHasReached(log)).isFalse();
    }
    watch(this::countWake);
    changeOrder(42, "paid", "2025-05-20 08:00:00");

    sync(orders).counted(updated(1)).didNotWarn();
  }

  @Test
  void lostNoteCostsOneCompleteRead() {
    String log = writeLog();
    sync(orders).counted();
    awaitSlotAt(log);
    destination().tables().stream()
        .filter(table -> table.startsWith(StateTableCommits.PREFIX))
        .forEach(table -> destination().execute("comment on table " + table + " is 'mine'"));
    source().execute("delete from orders where id = 41");

    sync(orders).counted(unchanged(2), deleted(1)).warned("The whole table is read");

    sync(orders).counted().didNotWarn();
  }

  @Test
  void noteOfALaterCommitDoesNotCountForARestoredOne() {
    Runnable restore = destination().backUp();
    changeOrder(42, "paid", "2025-05-20 08:00:00");
    sync(orders).counted(updated(1));
    writeLog();
    sync(orders).counted();
    restore.run();

    sync(orders).counted(updated(1), unchanged(2)).warned("The whole table is read");
  }

  @Test
  void rowThatIsSetAsideIsStoredBeforeThePositionPassesIt() {
    source()
        .execute(
            "create table codes (id integer primary key, code text)",
            "insert into codes values (1, '1')");
    Pipeline codes =
        captured(pipeline("codes"))
            .option("types", "code=integer")
            .option("on_bad_value", "quarantine");
    sync(codes).counted(inserted(1));
    for (int id = 2; id <= 3; id++) {
      source().execute("insert into codes values (" + id + ", 'bad')");
      sync(codes).counted(Outcome.rejected(1));
    }

    assertRows("select id from codes_quarantine", "2", "3");
  }
}
