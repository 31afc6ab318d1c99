package dev.lockstep.merge;

import java.util.Map;

/**
 * How many incoming rows had each outcome, and how many stored rows were deleted.
 *
 * @param nulled the rows in which a bad value was replaced by NULL; they are also in the other
 *     counts
 */
public record Counts(
    long inserted,
    long updated,
    long unchanged,
    long skipped,
    long deleted,
    long rejected,
    long nulled) {
  public static final Counts NONE = inserts(0);

  public Counts(long inserted, long updated, long unchanged, long skipped, long deleted) {
    this(inserted, updated, unchanged, skipped, deleted, 0, 0);
  }

  public static Counts inserts(long rows) {
    return new Counts(rows, 0, 0, 0, 0);
  }

  /** Turns the number of rows for each action into counts of inserts, updates and deletes. */
  static Counts writtenBy(Map<Action, Long> actions) {
    return new Counts(
        ClassifiedRows.sum(actions, Action.INSERT),
        ClassifiedRows.sum(actions, Action.UPDATE, Action.BACKFILL),
        0,
        0,
        ClassifiedRows.sum(actions, Action.DELETE, Action.ABSENT));
  }

  public long read() {
    return inserted + updated + unchanged + skipped + rejected;
  }

  public Counts plus(Counts other) {
    return new Counts(
        inserted + other.inserted,
        updated + other.updated,
        unchanged + other.unchanged,
        skipped + other.skipped,
        deleted + other.deleted,
        rejected + other.rejected,
        nulled + other.nulled);
  }

  public Counts plus(BadRows badRows) {
    return plus(new Counts(0, 0, 0, 0, 0, badRows.rejected(), badRows.nulled()));
  }
}
