package dev.lockstep.testing.world;

import java.util.Locale;

/** The reasons that the world can give Lockstep to refuse a command. There are no others. */
enum Obstacle {
  HIDDEN_ROWS("row security"),
  OLDER_SOURCE("source is older"),
  OTHER_TABLE("different source table"),
  /** A check, heal or repair has options that no sync has used yet. */
  UNSYNCED_OPTIONS("options|definition"),
  /** Another strategy than scd2 would destroy the table's history. */
  HISTORY("history"),
  /** The destination has a key twice. */
  DUPLICATE_KEY("key"),
  /** So many rows are gone from the source that deleting them needs {@code allow_shrink}. */
  SHRINKAGE("allow_shrink");

  private final String words;

  /** The words are a regular expression, by which a refusal names this cause. */
  Obstacle(String words) {
    this.words = words;
  }

  boolean isNamedBy(String refusal) {
    return refusal.matches("(?is).*(" + words + ").*");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
