package dev.lockstep.command.check;

import dev.lockstep.Difference;
import dev.lockstep.command.check.compare.CheckCoverage;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.write.Quarantine;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the reasons why a table cannot pass even if no row differs. Each reason has its own method.
 */
record CheckIssues(TableContext context, CheckRun found) {
  /** The advice of last resort, for a table that cannot be made to match its checksum. */
  static final String ACCEPT =
      "To accept the table as it is, run \"lockstep state reset\" for it, and then sync.";

  List<CheckIssue> all() {
    return Stream.of(
            olderSource(),
            invalidatedTable(),
            storedRows(),
            forgottenFiles(),
            quarantinedRows(),
            nothingCompared(),
            skippedRows(),
            nulledValues(),
            frozenColumns(),
            ignoredColumns(),
            unloadedFiles(),
            misreadFiles(),
            lateSync())
        .flatMap(Optional::stream)
        .toList();
  }

  private DestinationStatus status() {
    return found.planner().status();
  }

  /**
   * Matching a lagging replica or a backup does not show that the table matches the current source.
   */
  private Optional<CheckIssue> olderSource() {
    return Optional.ofNullable(status().sourceLag())
        .map(
            lag ->
                CheckIssue.failure(
                    "The table was compared with %s, which does not show that it is up to"
                        + " date. Check it against the current server.",
                    lag));
  }

  /**
   * A missing table fails. So does an emptied table of changes, because its old rows may be gone
   * from the source and no comparison would notice.
   */
  private Optional<CheckIssue> invalidatedTable() {
    DestinationStatus status = status();
    if (status.schema() == null && !status.isInvalidated()) {
      return Optional.of(CheckIssue.failure("The destination has no such table. Run sync."));
    } else if (!status.isInvalidated()) {
      return Optional.empty();
    }
    String message =
        "The destination table %s since the last run.".formatted(status.invalidation());
    if (status.schema() == null || (status.changesOnly() && !status.hasRows())) {
      return Optional.of(new CheckIssue(true, message));
    }
    context.recorder().warn(message);
    return Optional.empty();
  }

  /**
   * A source of changes need not have every stored row, so the stored rows are verified by the
   * checksum.
   */
  private Optional<CheckIssue> storedRows() {
    ChecksumVerification verification = found.verification();
    return switch (verification.status()) {
      case NOT_NEEDED, INTACT -> Optional.empty();
      case CHANGED ->
          Optional.of(
              CheckIssue.failure(
                  "The table no longer holds what Lockstep wrote: rows were edited, deleted, added or rolled back. It has %s, and Lockstep left %s. Run repair.",
                  Words.count(verification.storedRows(), "row"),
                  Words.number(verification.writtenRows())));
      case UNVERIFIED, NO_CHECKSUM ->
          warnIf(
              !found.showsEqualTables(),
              "Not all stored rows could be compared: the source holds only changes, and"
                  + " the rows were written without a checksum. Run repair, which compares them"
                  + " with the changes that the source still has. "
                  + ACCEPT);
    };
  }

  private Optional<CheckIssue> forgottenFiles() {
    return ForgottenFiles.describe(context, status()).map(message -> new CheckIssue(true, message));
  }

  /**
   * This applies only to an inbox. Other sources are read again, and their rejected rows then count
   * as missing or stale.
   */
  private Optional<CheckIssue> quarantinedRows() {
    if (!status().usesLedger() || status().options().onBadValue() != OnBadValue.QUARANTINE) {
      return Optional.empty();
    }
    Quarantine quarantine = new Quarantine(context);
    long rows = quarantine.count();
    return warnIf(
        rows > 0,
        ("The table may lack %s that \"%s\" keeps for a bad value. Load corrected rows,"
                + " and then delete the rejected ones from that table.")
            .formatted(Words.count(rows, "row"), quarantine.name()));
  }

  private Optional<CheckIssue> nothingCompared() {
    CheckCoverage compared = found.compared();
    return switch (compared.basis()) {
      case WHOLE_SOURCE -> Optional.empty();
      case FILTERED_SOURCE ->
          warnIf(
              compared.sourceRows() + compared.storedRows() == 0,
              "Nothing was compared: no row on either side is within the query, where, initial_value, scope or window. Check those conditions.");
      case NEW_CHANGES ->
          warnIf(
              !status().usesLedger(),
              "Only the rows that the next sync reads were compared: keys repeat among"
                  + " the changes, and no version shows which is the latest. Set version.");
    };
  }

  /**
   * Skipped rows are expected from a source of changes, which keeps old versions and repeats keys.
   */
  private Optional<CheckIssue> skippedRows() {
    long rows = found.differenceCounts().skipped();
    if (rows == 0 || status().changesOnly()) {
      return Optional.empty();
    }
    List<String> causes = new ArrayList<>();
    if (status().strategy() == Strategy.APPEND) {
      causes.add("strategy append");
    }
    Stream.of(
            Option.VERSION,
            Option.UPDATE_WHEN,
            Option.MERGE_UPDATE_COLUMNS,
            Option.MERGE_EXCLUDE_COLUMNS)
        .filter(status().options()::has)
        .forEach(option -> causes.add(option.toString()));
    String example =
        found.differenceCounts().samples().stream()
            .filter(Difference::skipped)
            .findFirst()
            .map(DifferenceRecord::describeKey)
            .orElseThrow();
    return Optional.of(
        CheckIssue.warning(
            "The table differs from its source in %s, such as %s, that sync and repair skip because of %s. To take the source's values, run sync once without that setting.",
            Words.count(rows, "row"), example, String.join(" or ", causes)));
  }

  private Optional<CheckIssue> nulledValues() {
    BadRows badRows = found.compared().badRows();
    return warnIf(
        badRows.nulled() > 0,
        "The table has NULL in place of a bad value in %s. %s"
            .formatted(Words.count(badRows.nulled(), "row"), badRows.example()));
  }

  private Optional<CheckIssue> frozenColumns() {
    List<String> columns = found.compared().columnsLeftOut().frozen();
    return warnIf(
        !columns.isEmpty(),
        "The source no longer has %s, so the stored values were not compared. Drop each from the destination, or name it in exclude_columns."
            .formatted(describe(columns)));
  }

  private Optional<CheckIssue> ignoredColumns() {
    List<String> columns = found.compared().columnsLeftOut().ignored();
    return warnIf(
        !columns.isEmpty(),
        "Sync does not copy %s of the source, so those values were not compared. If that is meant, name each in exclude_columns."
            .formatted(describe(columns)));
  }

  private static String describe(List<String> columns) {
    return (columns.size() == 1 ? "the column " : "the columns ")
        + Sql.list(columns, name -> '"' + name + '"');
  }

  private static Optional<CheckIssue> warnIf(boolean condition, String message) {
    return condition ? Optional.of(new CheckIssue(false, message)) : Optional.empty();
  }

  private Optional<CheckIssue> unloadedFiles() {
    List<Path> files = found.unloadedFiles();
    return files.stream()
        .findFirst()
        .map(
            first ->
                CheckIssue.warning(
                    "No sync has loaded %s%s yet, such as %s.",
                    found.planner().source().files().hasMore() ? "more than " : "",
                    Words.count(files.size(), "file"),
                    first));
  }

  /**
   * Only the last file matters. Once a file has been loaded with the new options, they are assumed
   * to be meant for new files only.
   */
  private Optional<CheckIssue> misreadFiles() {
    return found.planner().source().files().delivery().ledger().stream()
        .max(SourceFile.BY_BATCH)
        .filter(
            last ->
                last.has(SourceFile.State.MISREAD) && last.status() != SourceFile.Status.PRESENT)
        .map(
            last ->
                CheckIssue.warning(
                    "The last file, %s, was loaded with other reading options. If those were wrong, copy the files back into the inbox, and sync.",
                    last.name()));
  }

  private Optional<CheckIssue> lateSync() {
    if (found.differenceCounts().pending() <= found.awaitingHeal()
        && found.unloadedFiles().isEmpty()) {
      return Optional.empty();
    }
    Options options = context.spec().options();
    Duration maxLag = options.maxLag();
    Optional<Instant> lastSync = context.table().stateStore().lastSync();
    if (lastSync.filter(time -> time.plus(maxLag).isAfter(Instant.now())).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        CheckIssue.failure(
            "Changes are pending, and %s max_lag (%s). Run sync, or run history to see"
                + " why it fails.",
            lastSync
                .map(time -> IsoTime.format(time.truncatedTo(ChronoUnit.SECONDS)))
                .map(time -> "the last successful sync, at " + time + ", is older than")
                .orElse("the history has no successful sync within"),
            options.text(Option.MAX_LAG).orElse(maxLag.toHours() + "h")));
  }
}
