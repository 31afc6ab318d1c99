package dev.lockstep;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A table's sync status, from the state in its destination. Immutable; only Lockstep implements it.
 */
public interface TableStatus {
  String table();

  /** The strategy of the last successful run. */
  @Nullable String strategy();

  /** The saved cursor. */
  @Nullable String cursor();

  /** The saved position of a table that sets {@code capture}; null for other tables. */
  @Nullable CaptureStatus capture();

  /** Rows that an unfinished first load has committed; 0 if there is none. */
  long loadedRows();

  /** The last recorded sync, successful or not. */
  @Nullable SyncResult lastRun();

  /** When the last successful sync of the whole table started; null if none is on record. */
  @Nullable Instant lastSync();

  /** The table's {@code max_lag}: how old {@link #lastSync} may be. */
  Duration maxLag();

  @Nullable TableCheck lastCheck();
}
