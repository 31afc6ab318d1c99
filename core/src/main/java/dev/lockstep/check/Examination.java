package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Connectors;
import dev.lockstep.merge.Differences;
import dev.lockstep.state.Tally;
import dev.lockstep.sync.Extent;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.sync.Intent;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Standing;
import dev.lockstep.text.Sql;
import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One whole check of a table, from the first look to the counts.
 *
 * @param confirmed what the second look found, if there was one
 */
record Examination(
    Intent intent,
    @Nullable Comparison comparison,
    @Nullable Differences confirmed,
    long sourceRows,
    long storedRows,
    Tally tally) {
  private static final int SAMPLES = 10;

  /** What the differences are wanted for. */
  enum Purpose {
    REPORT,
    HEAL
  }

  static Intent intent(Job job) {
    return new Intent(job, Standing.of(job).unscoped(), Extent.SINCE_LAST_RUN);
  }

  static Examination of(
      Job job, Connectors connectors, @Nullable Duration window, Purpose purpose) {
    Intent intent = intent(job);
    if (intent.plan().isEmpty()) {
      TableSchema schema = intent.standing().schema();
      Tally tally =
          Optional.ofNullable(schema)
              .flatMap(known -> StoredKeys.duplicates(job, intent.standing(), known))
              .map(found -> Listing.of(found, SAMPLES))
              .orElse(Tally.NONE);
      return new Examination(
          intent, null, null, 0, schema == null ? 0 : ForeignWrites.countRows(job), tally);
    }
    Comparison comparison = new Comparison(job, connectors, intent, window);
    Look look = comparison.first();
    Differences first = look.differences();
    long sourceRows = look.sourceRows() + look.rejected().lasting();
    String doubted =
        Sql.any(
            List.of(
                "NOT " + Differences.PENDING,
                purpose == Purpose.HEAL ? Mending.healable(first) : "1 = 0"));
    if (comparison.seesOnlyNewRows() || !intent.standing().filled() || first.count(doubted) == 0) {
      return new Examination(
          intent,
          comparison,
          null,
          sourceRows,
          look.storedRows(),
          Listing.of(first, SAMPLES).plus(look.rejected()));
    }
    Differences second = comparison.again(first, doubted).get();
    return new Examination(
        intent,
        comparison,
        second,
        sourceRows,
        look.storedRows(),
        Listing.of(second, SAMPLES).plus(Listing.of(first, SAMPLES)).plus(look.rejected()));
  }

  boolean hasOrphansToHeal() {
    return confirmed != null && confirmed.count(Mending.healable(confirmed)) > 0;
  }

  /** Deletes the orphans as an event of its own, and returns how many. */
  long heal(Job healing) {
    return new Mending(healing, intent, requireNonNull(comparison)).heal(requireNonNull(confirmed));
  }

  /** The files that a ledger does not know yet. */
  List<Path> unloadedFiles() {
    return intent.standing().usesLedger() ? intent.source().origin().paths() : List.of();
  }
}
