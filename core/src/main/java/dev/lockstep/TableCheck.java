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
    /** They were compared, and are equal. */
    PASS,
    /**
     * They differ only in rows that are pending or skipped, or something could not be compared. The
     * warnings say which.
     */
    WARN,
    /** They differ otherwise, or changes have waited for longer than {@code max_lag}. */
    FAIL,
    /** They could not be compared. */
    ERROR
  }

  /** The table's name in the pipeline. */
  String table();

  String runId();

  Instant startedAt();

  Verdict verdict();

  /** The source's rows that belong in the table, as far as they were compared. */
  long sourceRows();

  /** The destination's rows, as far as they were compared; under scd2, the current ones. */
  long destinationRows();

  long orphans();

  long missing();

  long stale();

  long duplicates();

  /** Differences that the next sync will bring. */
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

  /** What the counts do not say, such as a passed {@code max_lag} or a refused heal. */
  List<String> warnings();

  /** Why the verdict is ERROR; otherwise null. */
  @Nullable String error();

  /** Whether the error is that another process holds the table's lock or the database file. */
  boolean locked();
}
