package dev.lockstep.sql.sqlserver;

import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a table needs for Change Tracking, and what of it is missing. Lockstep may turn tracking on
 * for a table. The database's settings affect every table, so they are left to an administrator.
 *
 * @param id the table's object id
 */
record TrackingSetup(SqlServerEngine engine, CapturedTable table, long id) {
  /** A waiting ALTER blocks every later writer, so it gives up soon. */
  private static final int LOCK_WAIT_MILLIS = 5000;

  /** Throws if the relation is not a table. */
  static TrackingSetup of(SqlServerEngine engine, CapturedTable table) {
    List<Row> found =
        engine.query(
            "SELECT o.object_id FROM sys.objects AS o WHERE o.type = 'U' AND o.object_id = OBJECT_ID(%s)"
                .formatted(engine.dialect().literal(table.relation())));
    if (found.isEmpty()) {
      throw Errors.refused(
          "capture: log needs a table, and %s is a view or a synonym. Capture the table behind it, or use cursor.",
          table.relation());
    }
    return new TrackingSetup(engine, table, found.get(0).number(0));
  }

  /** If tracking cannot name the table's keys, completes "The whole table is read, because …". */
  Optional<String> whyNoKeys() {
    List<String> primaryKey = table.schema().primaryKey();
    if (primaryKey.isEmpty()) {
      return Optional.of(
          "it has no primary key, which Change Tracking needs. Add one, or use cursor.");
    } else if (table.key().isEmpty() || !primaryKey.containsAll(Columns.names(table.key()))) {
      return Optional.of(
          "Change Tracking names rows only by their primary key (%s). Use that as the key."
              .formatted(String.join(", ", primaryKey)));
    }
    return Optional.empty();
  }

  boolean isTracked() {
    return engine.exists("sys.change_tracking_tables AS t", "t.object_id = " + id);
  }

  CaptureSetup inspect() {
    Optional<String> whyNoKeys = whyNoKeys();
    if (whyNoKeys.isPresent()) {
      return CaptureSetup.ofUncapturable(whyNoKeys.get());
    }
    // On a secondary replica the tracking functions fail, so this is asked first.
    if (engine
        .texts("SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(20))")
        .contains("READ_ONLY")) {
      return new CaptureSetup(
          List.of(
              "The database is read-only, and Change Tracking can be read only on the primary replica. Connect to that one."),
          List.of(),
          List.of());
    }
    Row found =
        engine
            .query(
                """
                SELECT d.name, d.snapshot_isolation_state, CHANGE_TRACKING_CURRENT_VERSION(), USER_NAME(),
                  HAS_PERMS_BY_NAME(%1$s, 'OBJECT', 'VIEW CHANGE TRACKING'), HAS_PERMS_BY_NAME(%1$s, 'OBJECT', 'ALTER')
                FROM sys.databases AS d WHERE d.name = DB_NAME()"""
                    .formatted(engine.dialect().literal(table.relation())))
            .get(0);
    Missing missing = new Missing();
    String alterDatabase = "ALTER DATABASE " + engine.dialect().quote(found.text(0)) + " SET ";
    if (found.number(1) != 1) {
      missing.problem(
          "The database does not allow snapshots.", alterDatabase + "ALLOW_SNAPSHOT_ISOLATION ON");
    } else if (!engine.readsSnapshots()) {
      missing.problems.add(
          "Change Tracking is read in a snapshot. Remove snapshot=false from the URL.");
    }
    if (found.textOrNull(2) == null) {
      missing.problem(
          "Change Tracking is off in the database.",
          alterDatabase + "CHANGE_TRACKING = ON (CHANGE_RETENTION = 3 DAYS, AUTO_CLEANUP = ON)");
    } else if (engine.exists(
        "sys.change_tracking_databases AS t",
        "t.database_id = DB_ID() AND t.is_auto_cleanup_on = 0")) {
      missing.warnings.add(
          "The database never discards its tracked changes, so they grow without limit. An administrator can run: %sCHANGE_TRACKING (AUTO_CLEANUP = ON);"
              .formatted(alterDatabase));
    }
    if (!isTracked()) {
      inspectUntrackedTable(missing, found.number(5) == 1);
    }
    if (found.number(4) != 1) {
      missing.problem(
          "The user may not read the table's changes.",
          "GRANT VIEW CHANGE TRACKING ON %s TO %s"
              .formatted(table.relation(), engine.dialect().quote(found.text(3))));
    }
    return new CaptureSetup(missing.problems, missing.warnings, missing.statements);
  }

  private void inspectUntrackedTable(Missing missing, boolean mayAlter) {
    if (engine.exists("sys.partitions AS p", "p.partition_number > 1 AND p.object_id = " + id)) {
      missing.problem(
          "The table is partitioned and not tracked. Tracking makes ALTER TABLE SWITCH fail, so Lockstep does not turn it on.",
          enableStatement());
    } else if (mayAlter) {
      missing.statements.add(enableStatement());
      missing.warnings.add(
          "The sync will turn Change Tracking on for the table. While it is on, ALTER TABLE SWITCH and dropping the primary key fail.");
    } else {
      missing.problem(
          "Change Tracking is off for the table, and the user may not alter it.",
          enableStatement());
    }
  }

  private String enableStatement() {
    return "ALTER TABLE " + table.relation() + " ENABLE CHANGE_TRACKING";
  }

  /** Throws if a setting or a right is missing. */
  void requireNoProblem() {
    List<String> problems = inspect().problems();
    if (!problems.isEmpty()) {
      throw Errors.refused("%s", String.join(" ", problems));
    }
  }

  void enable(ChangeLog.Listener listener) {
    engine.alterSource(enableStatement(), LOCK_WAIT_MILLIS);
    listener.warn(
        "Change Tracking was turned on for %1$s. Other programs may come to rely on it, so Lockstep never turns it off. To do that, run: ALTER TABLE %1$s DISABLE CHANGE_TRACKING;"
            .formatted(table.relation()));
  }

  /** The parts of a {@link CaptureSetup}, while they are collected. */
  private static final class Missing {
    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final List<String> statements = new ArrayList<>();

    void problem(String cause, String statement) {
      problems.add(cause + " An administrator can run: " + statement + ";");
      statements.add(statement);
    }
  }
}
