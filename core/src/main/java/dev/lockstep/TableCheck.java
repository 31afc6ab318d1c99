package dev.lockstep;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one table compared with its source. Each difference is in exactly one of the counts from
 * {@link #orphans} to {@link #skipped}. Immutable; only Lockstep implements it.
 */
public interface TableCheck {
  /** How a table's check ended. */
  enum Verdict {
    /** The table and its source were compared, and are equal. */
    PASS,
    /**
     * They differ only in rows that are pending or skipped, or something could not be compared. The
     * warnings say which.
     */
    WARN,
    /**
     * Some differences need a repair, or changes have been pending for longer than {@code max_lag}.
     */
    FAIL,
    /** The table and its source could not be compared. */
    ERROR
  }

  /** The table's name in the pipeline. */
  String table();

  String runId();

  Instant startedAt();

  Verdict verdict();

  /** How many of the source's rows belong in the table and were compared. */
  long sourceRows();

  /** How many of the destination's rows were compared. Under scd2, only current versions count. */
  long destinationRows();

  long orphans();

  long missing();

  long stale();

  long duplicates();

  /** Differences that the next sync will fix. */
  long pending();

  /** Rows that differ, and that the table's strategy or options keep from being written. */
  long skipped();

  /** Stored rows that were not compared, such as those outside a window or a scope. */
  long uncomparedRows();

  /** Columns that are not copied, or that the source no longer has. */
  List<String> uncomparedColumns();

  /** Orphans that were deleted before these counts were taken. */
  long healed();

  /** Files of a source of changes that no sync has loaded yet. */
  long unloadedFiles();

  /** A few differences of each kind. */
  List<Difference> samples();

  /** For each column, how many stale rows differ in it. */
  Map<String, Long> staleColumns();

  /** When the last successful sync of the whole table started; null if none is on record. */
  @Nullable Instant lastSync();

  double seconds();

  /**
   * Anything that the counts do not show, such as an exceeded {@code max_lag} or a heal that was
   * refused.
   */
  List<String> warnings();

  /** Why the verdict is ERROR; otherwise null. */
  @Nullable String error();

  /** Whether the error is that another process holds the table's lock or the database file. */
  boolean locked();
}
