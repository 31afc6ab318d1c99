package dev.lockstep.merge;

import java.util.Map;

/**
 * What became of incoming rows, and how many rows left the table.
 *
 * @param nulled rows of the other counts in which a bad value became NULL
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

  /** The rows that so many of each action insert, update and delete. */
  static Counts writtenBy(Map<Action, Long> actions) {
    return new Counts(
        Changes.sum(actions, Action.INSERT),
        Changes.sum(actions, Action.UPDATE, Action.FILL),
        0,
        0,
        Changes.sum(actions, Action.DELETE, Action.ABSENT));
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

  public Counts plus(Rejects rejects) {
    return plus(new Counts(0, 0, 0, 0, 0, rejects.rejected(), rejects.nulled()));
  }
}
