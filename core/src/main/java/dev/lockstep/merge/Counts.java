package dev.lockstep.merge;

/** What became of incoming rows, and how many rows left the table. */
public record Counts(long inserted, long updated, long unchanged, long skipped, long deleted) {
  public static final Counts NONE = inserts(0);

  public static Counts inserts(long rows) {
    return new Counts(rows, 0, 0, 0, 0);
  }

  public long read() {
    return inserted + updated + unchanged + skipped;
  }

  public Counts plus(Counts other) {
    return new Counts(
        inserted + other.inserted,
        updated + other.updated,
        unchanged + other.unchanged,
        skipped + other.skipped,
        deleted + other.deleted);
  }
}
