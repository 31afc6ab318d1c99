package dev.lockstep.sync;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.SourceFile;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.RowHashes;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.Checksum.Sum;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries a table's {@link Checksum} through one sync. It takes away the hashes of the rows that
 * the sync touches and adds those that it leaves in their place. Any difference between the table
 * and its checksum therefore survives the sync, even if the edited row is overwritten. Not
 * thread-safe.
 */
public final class ChecksumUpdate {
  private final Job job;
  private final Standing standing;
  private @Nullable Checksum checksum;

  /** The ledger before and after the sync, as far as the checksum has counted it. */
  private List<SourceFile> filesBefore = List.of();

  private List<SourceFile> filesAfter = List.of();

  /** Starts from the saved checksum. Only a table that is fed by changes keeps one. */
  ChecksumUpdate(Job job, Standing standing, List<SourceFile> files) {
    this.job = job;
    this.standing = standing;
    this.checksum = standing.changesOnly() ? standing.state().checksum() : null;
    if (standing.usesLedger() && !files.isEmpty()) {
      filesAfter = files;
      if (!standing.filled() && reloadsAll(files)) {
        checksum = new Checksum(List.of(), Sum.ZERO, 0L, true, isOwnTable());
      } else {
        filesBefore = job.table().records().files();
      }
    }
  }

  /** Whether an empty table is about to get every file that it ever had. */
  private boolean reloadsAll(List<SourceFile> files) {
    if (!standing.lost()) {
      return checksum == null;
    }
    return !standing.options().has(Option.ARCHIVE)
        && files.stream().allMatch(file -> file.status() == SourceFile.Status.PRESENT);
  }

  private boolean isOwnTable() {
    return standing.schema() == null;
  }

  /** Follows a widening of columns, after which their values may be spelled differently. */
  void widen(List<Column> widened, Runnable alter) {
    if (checksum == null || widened.stream().allMatch(this::keepsSpelling)) {
      alter.run();
      return;
    }
    RowHashes hashes = hashes(checksum.columns());
    Sum before = hashes.ofTable();
    alter.run();
    checksum =
        checksum.with(checksum.columns(), checksum.sum().minus(before).plus(hashes.ofTable()));
  }

  private boolean keepsSpelling(Column widened) {
    ColumnType before =
        Columns.find(standing.storedColumns(), widened.name()).orElse(widened).type();
    ColumnType after = widened.type();
    return (before.kind().isInteger() && after.kind().isInteger())
        || (before.kind() == Kind.DECIMAL
            && after.kind() == Kind.DECIMAL
            && after.precision() > 0
            && before.precision() > 0
            && before.scale() == after.scale());
  }

  /** Follows a merge, inside its commit. */
  void merge(Plan plan, Coverage coverage, Changes changes, Runnable apply) {
    MergeRules rules = changes.rules();
    if (checksum != null && standing.usesLedger() && coverage == Coverage.COMPLETE) {
      // The table becomes what all its files make, whatever it held.
      checksum =
          checksum.with(checksum.columns(), hashes(checksum.columns()).ofTable()).withFiles(0L);
      filesBefore = List.of();
    }
    Checksum saved = checksum;
    boolean reloads = !coverage.isIncrement() && (standing.usesLedger() || standing.lost());
    if (saved == null || !standing.filled() || reloads) {
      rewrite(rules, apply);
      return;
    }
    List<String> columns = columnsAfter(rules);
    List<String> known =
        Stream.concat(saved.columns().stream(), Columns.names(plan.missing()).stream()).toList();
    RowHashes hashes = hashes(columns);
    if (!known.containsAll(columns) || (rules.key().isEmpty() && !knowsNewRows(saved, changes))) {
      rewrite(rules, apply);
    } else if (!changes.writesRows()) {
      apply.run();
      checksum = saved.with(columns, saved.sum());
    } else if (rules.key().isEmpty()) {
      checksum = saved.with(columns, saved.sum().plus(hashes.ofNewValues(changes)));
      apply.run();
    } else {
      boolean allKeysNew =
          rules.hasUniqueKey()
              && !rules.keepsHistory()
              && changes.counts().updated() + changes.counts().deleted() == 0;
      Sum before = allKeysNew ? Sum.ZERO : hashes.ofKeysIn(changes);
      apply.run();
      // Without an index, reading the rows back would be another scan of the table.
      boolean computes =
          job.engine().dialect().blockRows() > 0
              && knowsNewRows(saved, changes)
              && rules.hasUniqueKey();
      Sum after = computes ? hashes.ofNewValues(changes) : hashes.ofKeysIn(changes);
      checksum = saved.with(columns, saved.sum().minus(before).plus(after));
    }
  }

  /** Whether the changes hold every hashed value of the rows that they leave in the table. */
  private static boolean knowsNewRows(Checksum saved, Changes changes) {
    MergeRules rules = changes.rules();
    List<String> set =
        Columns.names(Stream.concat(rules.key().stream(), rules.updated().stream()).toList());
    boolean updatesAll =
        set.containsAll(saved.columns()) && set.containsAll(Columns.names(rules.columns()));
    return !rules.keepsHistory()
        && changes.count(Action.FILL, Action.ABSENT) == 0
        && (changes.count(Action.UPDATE) == 0 || updatesAll)
        && (saved.ownTable() || Columns.names(rules.columns()).containsAll(saved.columns()));
  }

  /** Follows any write by hashing the whole table before and after it. */
  void rewrite(MergeRules rules, Runnable write) {
    Checksum saved = checksum;
    Sum before = saved != null && standing.filled() ? hashes(saved.columns()).ofTable() : Sum.ZERO;
    write.run();
    List<String> columns = columnsAfter(rules);
    if (saved == null) {
      start(columns);
      return;
    }
    Sum after = hashes(columns).ofTable();
    // A reload may have put back exactly what was lost or edited.
    checksum =
        saved.with(
            columns, after.equals(saved.sum()) ? after : saved.sum().minus(before).plus(after));
  }

  /** Follows a sync that found nothing to write. */
  void noChange() {
    if (standing.schema() == null) {
      checksum = standing.state().checksum();
    } else if (checksum == null) {
      start(writtenColumns(job, standing));
    }
  }

  /**
   * Takes the table as it is. That is right for rows that no sync from this source wrote, but those
   * that an earlier release wrote may have been edited since.
   */
  private void start(List<String> columns) {
    if (standing.changesOnly() && !columns.isEmpty()) {
      boolean verified =
          standing.state().source() == null || !(standing.filled() || standing.lost());
      checksum = new Checksum(columns, hashes(columns).ofTable(), null, verified, isOwnTable());
    }
  }

  /** The saved checksum, or else one that covers the written columns and proves nothing. */
  public static Checksum savedOrUnverified(Job job, Standing standing) {
    return requireNonNullElse(
        standing.state().checksum(),
        new Checksum(writtenColumns(job, standing), Sum.ZERO, null, false, false));
  }

  /** The stored columns that syncs have written. */
  private static List<String> writtenColumns(Job job, Standing standing) {
    return Columns.names(standing.storedColumns()).stream()
        .filter(name -> standing.state().wrote(name) || isValidity(job, standing, name))
        .toList();
  }

  private static boolean isValidity(Job job, Standing standing, String column) {
    return standing.holdsHistory(job)
        && standing.validity(job).names().stream().anyMatch(column::equalsIgnoreCase);
  }

  private List<String> columnsAfter(MergeRules rules) {
    List<String> before = checksum == null ? writtenColumns(job, standing) : checksum.columns();
    return Stream.concat(
            before.stream(), Columns.names(rules.tableColumns(job.engine().dialect())).stream())
        .distinct()
        .toList();
  }

  private RowHashes hashes(List<String> columns) {
    return new RowHashes(job.engine(), job.table(), columns);
  }

  /** The checksum to commit with a change of the schema alone. */
  @Nullable Checksum afterSchemaChange() {
    return standing.filled() ? checksum : standing.state().checksum();
  }

  /** The checksum to commit with the rows. */
  @Nullable Checksum result() {
    if (checksum == null || checksum.files() == null) {
      return checksum;
    }
    // The ledger does not list the files of a scoped run.
    boolean listed = standing.usesLedger() && !standing.options().has(Option.SCOPE);
    return checksum.withFiles(
        listed ? checksum.files() - sumOf(filesBefore) + sumOf(filesAfter) : null);
  }

  private long sumOf(List<SourceFile> files) {
    return FileHashes.sum(standing, Sql.each(files, SourceFile::digest));
  }
}
