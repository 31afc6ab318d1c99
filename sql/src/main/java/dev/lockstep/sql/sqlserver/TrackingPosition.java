package dev.lockstep.sql.sqlserver;

import dev.lockstep.engine.Row;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import java.time.Instant;
import java.util.List;

/**
 * A version of the database's Change Tracking, and what shows whether a table's tracked changes
 * since then are all its changes.
 *
 * @param began the version at which the table's tracking began. TRUNCATE resets it.
 * @param fingerprint a digest of the ids of the table, its columns and the database's history
 * @param altered when the table's definition last changed, as text
 */
record TrackingPosition(
    long version, long began, String fingerprint, String altered, boolean hasRows, Instant time) {

  /** Reads the current position, which starts the transaction's snapshot. The table is tracked. */
  static TrackingPosition read(SqlServerEngine engine, TrackingSetup setup) {
    // The version is read before any row, and the catalog after. A change in between is then read
    // twice, and never skipped.
    long version = engine.count("SELECT CHANGE_TRACKING_CURRENT_VERSION()");
    boolean hasRows = engine.exists(setup.table().relation(), "1 = 1");
    Row tracked =
        engine
            .query(
                "SELECT t.begin_version, o.modify_date FROM sys.change_tracking_tables AS t JOIN sys.objects AS o ON o.object_id = t.object_id WHERE t.object_id = "
                    + setup.id())
            .stream()
            .findFirst()
            .orElseThrow(
                () ->
                    Errors.retryable(
                        "Change Tracking was turned off for the table during the run."));
    List<String> columns =
        Sql.each(
            engine.query(
                "SELECT c.column_id, c.name FROM sys.columns AS c WHERE c.object_id = %s ORDER BY c.column_id"
                    .formatted(setup.id())),
            column -> column.text(0) + " " + column.text(1));
    return new TrackingPosition(
        version,
        tracked.number(0),
        Digest.of(setup.id() + "\0" + columns + "\0" + recoveryFork(engine)),
        tracked.text(1),
        hasRows,
        Instant.now());
  }

  /** A restore starts a new fork, in which versions repeat. Not every edition shows it. */
  private static List<String> recoveryFork(SqlServerEngine engine) {
    return engine.count("SELECT OBJECT_ID('sys.database_recovery_status')") == 0
        ? List.of()
        : engine.texts(
            "SELECT r.recovery_fork_guid FROM sys.database_recovery_status AS r WHERE r.database_id = DB_ID() AND r.recovery_fork_guid IS NOT NULL");
  }

  static TrackingPosition of(Json json) {
    return new TrackingPosition(
        Long.parseLong(json.text(CapturePosition.TEXT)),
        json.number("began"),
        json.text("fingerprint"),
        json.text("altered"),
        json.flag("has_rows"),
        Instant.ofEpochSecond(json.number("time")));
  }

  Json toJson() {
    return new Json()
        .put(CapturePosition.TEXT, Long.toString(version))
        .put("began", began)
        .put("fingerprint", fingerprint)
        .put("altered", altered)
        .put("has_rows", hasRows)
        .put("time", time.getEpochSecond());
  }
}
