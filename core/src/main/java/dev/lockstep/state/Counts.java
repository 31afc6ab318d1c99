package dev.lockstep.state;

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
}
