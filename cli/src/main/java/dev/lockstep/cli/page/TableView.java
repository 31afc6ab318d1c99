package dev.lockstep.cli.page;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.TableStatus;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data that the page shows for one table.
 *
 * @param check the check that this command just ran; if null, the page shows the last recorded one
 * @param runs newest first
 * @param pastChecks newest first; may or may not include {@code check}
 */
public record TableView(
    String table,
    @Nullable TableStatus status,
    @Nullable TableCheck check,
    List<SyncResult> runs,
    List<TableCheck> pastChecks) {

  /**
   * Sorts what is known about some tables into a view of each.
   *
   * @param fresh the checks that this command just ran
   */
  public static List<TableView> of(
      List<String> tables,
      List<TableStatus> statuses,
      List<TableCheck> fresh,
      List<SyncResult> runs,
      List<TableCheck> pastChecks) {
    Map<String, TableStatus> statusOf =
        statuses.stream().collect(toMap(TableStatus::table, status -> status));
    Map<String, TableCheck> checkOf =
        fresh.stream().collect(toMap(TableCheck::table, check -> check));
    Map<String, List<SyncResult>> runsOf = runs.stream().collect(groupingBy(SyncResult::table));
    Map<String, List<TableCheck>> checksOf =
        pastChecks.stream().collect(groupingBy(TableCheck::table));
    return tables.stream()
        .map(
            table ->
                new TableView(
                    table,
                    statusOf.get(table),
                    checkOf.get(table),
                    runsOf.getOrDefault(table, List.of()),
                    checksOf.getOrDefault(table, List.of())))
        .toList();
  }

  /** Each known check once, newest first. */
  List<TableCheck> checks() {
    TableCheck newest = check != null || status == null ? check : status.lastCheck();
    if (newest == null) {
      return pastChecks;
    }
    return Stream.concat(
            Stream.of(newest),
            pastChecks.stream().filter(past -> !past.runId().equals(newest.runId())))
        .toList();
  }

  Optional<TableCheck> lastCheck() {
    return checks().stream().findFirst();
  }

  /** The worse of the last check's verdict and the last sync's outcome. */
  DisplayStatus displayStatus() {
    DisplayStatus checked = lastCheck().map(DisplayStatus::of).orElse(DisplayStatus.NONE);
    return syncFailed() && checked.compareTo(DisplayStatus.SYNC_FAILED) > 0
        ? DisplayStatus.SYNC_FAILED
        : checked;
  }

  /** Returns the last sync, whether or not it succeeded. Heals and repairs do not count. */
  Optional<SyncResult> lastRun() {
    return Optional.ofNullable(status)
        .map(TableStatus::lastRun)
        .or(() -> runs.stream().filter(run -> !isHealOrRepair(run)).findFirst());
  }

  boolean syncFailed() {
    return lastRun().filter(run -> run.status() == SyncResult.Status.FAILED).isPresent();
  }

  /** When the last successful sync of the whole table started. */
  Optional<Instant> lastSync() {
    return Stream.of(
            Optional.ofNullable(status).map(TableStatus::lastSync),
            lastCheck().map(TableCheck::lastSync))
        .flatMap(Optional::stream)
        .max(Comparator.naturalOrder());
  }

  Optional<String> cursor() {
    return status != null
        ? Optional.ofNullable(status.cursor())
        : lastRun().map(SyncResult::cursor);
  }

  static boolean isHealOrRepair(SyncResult run) {
    return run.event() == SyncResult.Event.HEAL || run.event() == SyncResult.Event.REPAIR;
  }
}
