package dev.lockstep.sql.sqlserver;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Checked.pending;
import static dev.lockstep.testing.contract.Checked.stale;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static dev.lockstep.testing.contract.Planned.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Finding;
import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.sql.jdbc.ReadSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The hard cases of Change Tracking, on the {@link StandIn}. */
final class ChangeTrackingTest extends ReadSource {
  private StandIn server;

  @BeforeEach
  void start() throws IOException, SQLException {
    server = new StandIn();
  }

  @AfterEach
  void stop() throws IOException, SQLException {
    server.close();
  }

  @Override
  protected String url() {
    return server.url();
  }

  @Override
  protected Connection connect() throws SQLException {
    return SqlServerContract.connect(url());
  }

  private Pipeline givenItems() {
    execute(
        "create table items (id int primary key, n int)",
        "insert into items values (1, 0), (2, 0), (3, 0)");
    return pipeline("items").option("capture", "log");
  }

  private void allowTracking() {
    execute(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON");
  }

  private Pipeline givenSyncedItems() {
    allowTracking();
    Pipeline items = givenItems();
    sync(items).counted(inserted(3));
    return items;
  }

  @Test
  void eachMissingSettingIsNamedAndItsSqlIsEnough() {
    Pipeline items = givenItems();
    execute("DENY ALTER ON items TO reader", "DENY VIEW CHANGE TRACKING ON items TO reader");

    plan(items)
        .found(
            Finding.Check.CAPTURE,
            Finding.Level.ERROR,
            4,
            "ALLOW_SNAPSHOT_ISOLATION ON",
            "CHANGE_TRACKING = ON",
            "ENABLE CHANGE_TRACKING",
            "TO [reader]");
    sync(items).failed("An administrator can run");
    execute(items.captureSetupSql().toArray(String[]::new));

    plan(items).found(Finding.Check.CAPTURE, Finding.Level.OK, 0);
    sync(items).counted(inserted(3)).didNotWarn();
    sync(items.from(url() + "&snapshot=false")).failed("Remove snapshot=false");
    execute("update sys.databases set updateability = 'READ_ONLY'");
    sync(items).failed("primary replica");
  }

  @Test
  void planTurnsNothingOnAndDropTurnsNothingOff() {
    allowTracking();
    Pipeline items = givenItems();

    plan(items)
        .found(Finding.Check.CAPTURE, Finding.Level.WARNING, 1, "will turn")
        .outcome()
        .counted(inserted(3));
    assertThat(server.statements()).noneMatch(sql -> sql.startsWith("ALTER"));
    sync(items).counted(inserted(3));
    assertThat(items.dropCapture()).isEmpty();
    assertThat(server.statements()).noneMatch(sql -> sql.contains("DISABLE"));
  }

  @Test
  void partitionedTableIsLeftToAnAdministrator() {
    allowTracking();
    Pipeline items = givenItems();
    execute("insert into sys.partitions select object_id, 1, 3, 2 from sys.objects");

    sync(items).failed("partitioned", "SWITCH", "ENABLE CHANGE_TRACKING");
  }

  @Test
  void idleTableKeepsItsPositionWhileOthersChange() {
    Pipeline items = givenSyncedItems();
    String before = items.status().get(0).capture().position();
    execute(
        "create table others (id int primary key)",
        "ALTER TABLE others ENABLE CHANGE_TRACKING",
        "insert into others values (1)");

    sync(items).counted().didNotWarn();
    assertThat(items.status().get(0).capture().position()).isEqualTo(before);
  }

  @Test
  void loggedDeletesNeedNoPermissionButATruncateDoes() {
    Pipeline items = givenSyncedItems();
    execute("update items set n = 1 where id = 1");
    sync(items).counted(updated(1));
    execute("delete from items");
    sync(items).counted(deleted(3)).didNotWarn();
    execute("insert into items values (4, 0)");
    sync(items).counted(inserted(1));

    execute("truncate table items");
    sync(items).failed("allow_shrink");
    sync(items.option("allow_shrink", "true")).counted(deleted(1)).warned("truncated");
  }

  @Test
  void gapsAtTheVersionWhereTrackingBeganAreNoticed() {
    Pipeline items = givenSyncedItems();
    execute("ALTER TABLE items DISABLE CHANGE_TRACKING", "update items set n = 1 where id = 1");
    check(items).waits(pending(1)).warned("turned off");
    sync(items).counted(updated(1), unchanged(2)).warned("not tracked for a while");

    execute("truncate table items", "insert into items values (3, 0)");
    sync(items).counted(unchanged(1), deleted(2)).warned("truncated");
  }

  @Test
  void discardedChangesAndANewColumnOfAnOldNameCauseACompleteRead() {
    Pipeline items = givenSyncedItems();
    execute(
        "delete from items where id = 1",
        "delete from sys.changes_items",
        "update sys.change_tracking_tables set min_valid_version = 1");
    sync(items).counted(unchanged(2), deleted(1)).warned("CHANGE_RETENTION");

    execute("alter table items add m int");
    sync(items).succeeded();
    execute("alter table items drop column n", "alter table items add n int default 7");
    sync(items).counted(updated(2));
    assertRows("select id, n from items", "2|7", "3|7");
  }

  @Test
  void restoredDatabaseIsRefusedWhileItIsOlderAndThenReadWhole() {
    Pipeline items = givenSyncedItems();
    execute("insert into items values (4, 0)");
    sync(items).counted(inserted(1));
    execute(
        "delete from items where id = 4",
        "delete from sys.changes_items",
        "update sys.tracking set version = 0",
        "update sys.database_recovery_status set recovery_fork_guid = RANDOM_UUID()");

    sync(items).failed("older", "state reset");
    execute("update items set n = 1 where id = 1");
    sync(items).counted(updated(1), unchanged(2), deleted(1)).warned("restored");
  }

  @Test
  void respelledKeyLeavesNoOldRow() {
    allowTracking();
    execute(
        "create table codes (code varchar(9), part int, n int, primary key (code, part))",
        "insert into codes values ('abc', 1, 0), ('x', 1, 0), ('y', 1, 0), ('z', 1, 0)");
    Pipeline codes = pipeline("codes").option("capture", "log");
    sync(codes).counted(inserted(4));

    execute(
        "delete from codes where code = 'abc'",
        "insert into codes values ('ABC', 1, 0)",
        "delete from codes where code = 'y'");
    check(codes).waits(pending(3));
    sync(codes).counted(inserted(1), deleted(2));
    execute(
        "delete from codes where code = 'x'",
        "insert into codes values ('X', 1, 0)",
        "delete from codes where code = 'x'");
    sync(codes).counted(deleted(1));
    assertRows("select code from codes", "ABC", "z");
  }

  @Test
  void rowsAreReadInTheSnapshotOfTheirVersion() {
    Pipeline items = givenSyncedItems();
    execute("update items set n = 1 where id = 1");
    AtomicBoolean written = new AtomicBoolean();
    SyncListener writer =
        new SyncListener() {
          @Override
          public void progress(String table, String step, long rows, long expectedRows) {
            if (step.equals("reading") && !written.getAndSet(true)) {
              execute("update items set n = 2 where id < 3");
            }
          }
        };

    sync(items.listener(writer)).counted(updated(1));
    assertRows("select n from items", "1", "0", "0");
    sync(items).counted(updated(2));
    destination.execute("update items set n = 9 where id = 3");
    check(items).failed(stale(1));
  }

  @Test
  void partOfThePrimaryKeyNamesAGroup() {
    allowTracking();
    execute(
        "create table lines (doc int, item int, primary key (doc, item))",
        "insert into lines values (1, 1), (1, 2), (2, 1), (3, 1)");
    Pipeline lines =
        pipeline("lines")
            .option("capture", "log")
            .option("strategy", "delete+insert")
            .option("replace_groups", "true")
            .option("key", "doc");
    sync(lines).counted(inserted(4));
    execute("delete from lines where item = 2 or doc = 2");

    sync(lines).counted(unchanged(1), deleted(2));
    assertRows("select doc, item from lines", "1|1", "3|1");
  }

  @Test
  void tableThatTrackingCannotServeIsReadWholeAndAViewIsRefused() {
    allowTracking();
    Pipeline items = givenItems();
    execute(
        "update items set n = id",
        "create table notes (n int)",
        "insert into notes values (1)",
        "create view recent as select * from items");

    sync(items.option("key", "n")).counted(inserted(3)).warned("only by their primary key");
    sync(pipeline("notes").option("capture", "log")).counted(inserted(1)).warned("no primary key");
    sync(pipeline("recent").option("capture", "log")).failed("needs a table");
    sync(items.option("capture", "xmin")).failed("xmin needs PostgreSQL");
    assertThat(server.statements()).noneMatch(sql -> sql.startsWith("ALTER"));
  }
}
