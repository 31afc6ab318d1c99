package dev.lockstep;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one run did to one table. Always {@code read = inserted + updated + unchanged + skipped +
 * rejected}. Immutable; only Lockstep implements it.
 */
public interface SyncResult {
  /** How a table's run ended. */
  enum Status {
    OK,
    FAILED,
    LOCKED
  }

  /** The purpose of a run. Later releases may add events. */
  enum Event {
    SYNC,
    /** A sync that {@code scope} limited. */
    RELOAD,
    REPAIR,
    HEAL
  }

  Event event();

  /** The table's name in the pipeline. */
  String table();

  String runId();

  Instant startedAt();

  Status status();

  /** The strategy's name in a pipeline file; null if the run ended before one was chosen. */
  @Nullable String strategy();

  long read();

  long inserted();

  long updated();

  long unchanged();

  /**
   * Incoming rows that were not written, because another version took precedence, {@code
   * update_when} was not true, or they were delete markers.
   */
  long skipped();

  /** Incoming rows that went to the quarantine for a bad value. */
  long rejected();

  /** Incoming rows in which a bad value was set to NULL. They are also in the other counts. */
  long nulled();

  long deleted();

  /** The saved cursor after the run, as ISO 8601 text or a number; null if there is none. */
  @Nullable String cursor();

  /**
   * The rows that a repair or a heal fixed, up to 10,000 of each kind. The history keeps only those
   * that were deleted.
   */
  List<Difference> differences();

  /**
   * Where a sync left a table that sets {@code capture}. Null for other tables, and in the history.
   */
  @Nullable CaptureStatus capture();

  double seconds();

  List<String> warnings();

  /** Why the table failed or was locked; null if it is OK. */
  @Nullable String error();
}
