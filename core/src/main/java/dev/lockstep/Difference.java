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

  /** Whether the next sync will mend it. */
  boolean pending();

  /** Whether the table's strategy or options leave it as it is, in a sync and in a repair. */
  boolean skipped();

  /** The key's parts as the destination spells them; without a unique key, every column. */
  Map<String, @Nullable String> key();

  /** The columns in which a stale row differs. */
  List<String> columns();
}
