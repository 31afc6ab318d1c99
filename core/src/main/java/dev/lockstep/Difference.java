package dev.lockstep;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row in which a table differs from its source. Immutable; only Lockstep implements it. */
public interface Difference {
  /** How the row differs. */
  enum Kind {
    /** The destination has it; the source lacks it, or marks it as deleted. */
    ORPHAN,
    /** The source has it, and the destination does not. */
    MISSING,
    /** Both have it, with different values. */
    STALE,
    /** A second destination row with one key. */
    DUPLICATE
  }

  Kind kind();

  /** Whether the next sync will fix this difference. */
  boolean pending();

  /**
   * Whether the table's strategy or options keep both a sync and a repair from changing this row.
   */
  boolean skipped();

  /** The key's values as the destination prints them. Without a unique key, it has every column. */
  Map<String, @Nullable String> key();

  /** The columns in which a stale row differs. */
  List<String> columns();
}
