package dev.lockstep.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.MaintenanceResult;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableSnapshot;
import dev.lockstep.TableStatus;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Words;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Formats sync results, statuses, snapshots and maintenance results as text tables. */
final class ResultTables {
  private static final String NOTHING = "-";

  private ResultTables() {}

  static TextTable ofRun(List<SyncResult> results) {
    TextTable table = withResultColumns(new TextTable());
    results.forEach(result -> table.add(cells(result)));
    return table;
  }

  /** Describes a result in one line, for a log. */
  static String line(SyncResult run) {
    return "%s: %s, %s inserted, %s updated, %s deleted%s, %s s"
        .formatted(
            run.table(),
            run.status().name().toLowerCase(Locale.ROOT),
            Words.number(run.inserted()),
            Words.number(run.updated()),
            Words.number(run.deleted()),
            run.rejected() == 0 ? "" : ", " + Words.number(run.rejected()) + " rejected",
            seconds(run.seconds()));
  }

  static TextTable ofHistory(List<SyncResult> runs) {
    TextTable table =
        withResultColumns(new TextTable().left("started (UTC)", "event")).left("error");
    for (SyncResult run : runs) {
      List<String> cells = cells(run);
      cells.addAll(
          0, List.of(toSeconds(run.startedAt()), run.event().name().toLowerCase(Locale.ROOT)));
      cells.add(requireNonNullElse(run.error(), ""));
      table.add(cells);
    }
    return table;
  }

  /** Prints times with milliseconds, so that a time copied to --as-of selects the same snapshot. */
  static TextTable ofSnapshots(List<TableSnapshot> snapshots) {
    TextTable table =
        new TextTable().left("committed (UTC)", "table", "snapshot", "operation", "run");
    for (TableSnapshot snapshot : snapshots) {
      table.add(
          List.of(
              time(snapshot.committedAt()),
              snapshot.table(),
              snapshot.id(),
              snapshot.operation(),
              requireNonNullElse(snapshot.runId(), NOTHING)));
    }
    return table;
  }

  static TextTable ofMaintenance(List<MaintenanceResult> results) {
    TextTable table =
        new TextTable()
            .left("table", "status")
            .right("compacted files", "written files", "expired snapshots", "deleted files");
    for (MaintenanceResult result : results) {
      table.add(
          List.of(
              result.table(),
              result.status().name().toLowerCase(Locale.ROOT),
              Words.number(result.compactedFiles()),
              Words.number(result.writtenFiles()),
              Words.number(result.expiredSnapshots()),
              Words.number(result.deletedFiles())));
    }
    return table;
  }

  static TextTable ofStatus(List<TableStatus> statuses) {
    TextTable table =
        new TextTable()
            .left(
                "table",
                "strategy",
                "cursor",
                "last check (UTC)",
                "verdict",
                "last run (UTC)",
                "result");
    for (TableStatus status : statuses) {
      SyncResult run = status.lastRun();
      TableCheck check = status.lastCheck();
      table.add(
          List.of(
              status.table(),
              requireNonNullElse(status.strategy(), NOTHING),
              requireNonNullElse(status.cursor(), NOTHING),
              check == null ? "never" : toSeconds(check.startedAt()),
              check == null ? NOTHING : check.verdict().name(),
              run == null ? "never" : toSeconds(run.startedAt()),
              outcome(status)));
    }
    return table;
  }

  private static String outcome(TableStatus status) {
    SyncResult run = status.lastRun();
    if (status.loadedRows() > 0) {
      return "first load unfinished after " + Words.count(status.loadedRows(), "row");
    } else if (run == null) {
      return NOTHING;
    } else if (run.error() != null) {
      return "failed: " + run.error();
    }
    return "ok: %s inserted, %s updated, %s deleted"
        .formatted(
            Words.number(run.inserted()), Words.number(run.updated()), Words.number(run.deleted()));
  }

  private static TextTable withResultColumns(TextTable table) {
    return table
        .left("table", "status", "strategy")
        .right(
            "read", "inserted", "updated", "unchanged", "skipped", "rejected", "deleted", "seconds")
        .left("cursor");
  }

  private static List<String> cells(SyncResult result) {
    return new ArrayList<>(
        List.of(
            result.table(),
            result.status().name().toLowerCase(Locale.ROOT),
            requireNonNullElse(result.strategy(), NOTHING),
            Words.number(result.read()),
            Words.number(result.inserted()),
            Words.number(result.updated()),
            Words.number(result.unchanged()),
            Words.number(result.skipped()),
            Words.number(result.rejected()),
            Words.number(result.deleted()),
            seconds(result.seconds()),
            requireNonNullElse(result.cursor(), NOTHING)));
  }

  static String seconds(double seconds) {
    return BigDecimal.valueOf(Math.round(seconds * 100), 2).toString();
  }

  /** Formats a time in UTC, truncated to seconds. */
  static String toSeconds(Instant time) {
    return time(time.truncatedTo(ChronoUnit.SECONDS));
  }

  private static String time(Instant time) {
    return IsoTime.format(LocalDateTime.ofInstant(time, ZoneOffset.UTC)).replace('T', ' ');
  }
}
