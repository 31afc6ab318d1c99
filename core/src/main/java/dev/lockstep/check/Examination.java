package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.Difference;
import dev.lockstep.connector.Connectors;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Differences;
import dev.lockstep.merge.Rejects;
import dev.lockstep.state.Tally;
import dev.lockstep.sync.Extent;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Standing;
import dev.lockstep.sync.UncopiedColumns;
import dev.lockstep.text.Sql;
import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One whole check of a table, from the first look to the counts.
 *
 * @param confirmed what the second look found, if there was one
 * @param awaitingHeal how many of the pending rows wait for a heal rather than for a sync
 */
record Examination(
    Intent intent,
    @Nullable Comparison comparison,
    @Nullable Differences confirmed,
    Compared compared,
    Integrity integrity,
    Tally tally,
    long awaitingHeal) {
  private static final int SAMPLES = 10;

  /** What the differences are wanted for. */
  enum Purpose {
    REPORT,
    HEAL,
    /** The report that follows a heal. */
    AFTER_HEAL
  }

  static Intent intent(Job job) {
    Standing standing = Standing.of(job).unscoped();
    // The checksum says more of a damaged table than reading the files in the inbox again would.
    boolean hasChecksum =
        standing.usesLedger() && standing.schema() != null && standing.state().checksum() != null;
    return new Intent(job, hasChecksum ? standing.withoutLoss() : standing, Extent.SINCE_LAST_RUN);
  }

  static Examination of(
      Job job, Intent intent, Connectors connectors, @Nullable Duration window, Purpose purpose) {
    Integrity integrity = Integrity.of(job, intent.standing());
    if (intent.plan().isEmpty()) {
      TableSchema schema = intent.standing().schema();
      Tally tally =
          Optional.ofNullable(schema)
              .flatMap(known -> StoredKeys.duplicates(job, intent.standing(), known))
              .map(found -> Listing.of(found, SAMPLES))
              .orElse(Tally.NONE);
      long stored = schema == null ? 0 : ForeignWrites.countRows(job);
      Compared compared =
          new Compared(
              Compared.Basis.NEW_CHANGES,
              integrity.writtenRows(),
              stored,
              0,
              UncopiedColumns.NONE,
              Rejects.NONE);
      return new Examination(intent, null, null, compared, integrity, tally, 0);
    }
    Comparison comparison = new Comparison(job, connectors, intent, window);
    Look look = comparison.first();
    Compared compared = comparison.compared(look);
    Differences first = look.differences();
    String doubted =
        Sql.any(
            List.of(
                "NOT " + Differences.PENDING,
                purpose == Purpose.HEAL ? Mending.healable(first) : "1 = 0"));
    boolean looksAgain =
        !comparison.seesOnlyNewRows() && intent.standing().filled() && first.count(doubted) > 0;
    Differences second = looksAgain ? comparison.again(first, doubted).get() : null;
    long awaitingHeal = second != null && purpose == Purpose.AFTER_HEAL ? excuseOrphans(second) : 0;
    Tally tally = second == null ? Tally.NONE : Listing.withSkipped(second, SAMPLES);
    tally = tally.plus(Listing.withSkipped(first, SAMPLES)).plus(look.rejected());
    return new Examination(intent, comparison, second, compared, integrity, tally, awaitingHeal);
  }

  /**
   * Right after a heal, an orphan is a row that the source has deleted since. It is pending, unless
   * there are so many that the next heal would refuse. Returns how many became pending.
   */
  private static long excuseOrphans(Differences confirmed) {
    if (confirmed.shrinkage("1 = 1").isPresent()) {
      return 0;
    }
    long orphans =
        confirmed.count(confirmed.are(Difference.Kind.ORPHAN) + " AND NOT " + Differences.PENDING);
    confirmed.excuse(Action.ABSENT);
    confirmed.excuse(Action.DELETE);
    return orphans;
  }

  boolean hasOrphansToHeal() {
    return confirmed != null && confirmed.count(Mending.healable(confirmed)) > 0;
  }

  /** Deletes the orphans as an event of its own, and returns how many. */
  long heal(Job healing, StateUpdate update) {
    return new Mending(healing, intent, requireNonNull(comparison), update)
        .heal(requireNonNull(confirmed));
  }

  /** Whether every row on both sides was compared, and none differs. */
  boolean showsEqualTables() {
    return compared.basis() != Compared.Basis.NEW_CHANGES
        && compared.storedRowsLeftOut() == 0
        && compared.sourceRows() == compared.storedRows()
        && tally.lasting() + tally.pending() + tally.skipped() == 0;
  }

  /** This check of an inbox, with what a comparison with all its loaded files found. */
  Examination withReplay(Examination replay, Integrity.Status status) {
    Tally pending =
        new Tally(
            0,
            0,
            0,
            0,
            tally.pending(),
            tally.samples().stream().filter(Difference::pending).toList(),
            Map.of());
    return new Examination(
        intent, null, null, replay.compared, integrity.with(status), replay.tally.plus(pending), 0);
  }

  /** The files that a ledger does not know yet. */
  List<Path> unloadedFiles() {
    return intent.standing().usesLedger() ? intent.source().origin().paths() : List.of();
  }
}
