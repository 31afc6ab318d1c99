package dev.lockstep.connector;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Stores one table's state, loaded files and history in the destination. Reading must not create
 * anything there.
 */
public interface StateStore {
  /** Returns the saved state, if any. Must throw if it has a newer format. */
  Optional<TableState> state();

  /** Returns the entries of the loaded files, in no order. */
  List<SourceFile> files();

  /** Returns the latest runs, newest first. */
  List<SyncResult> runs(int limit);

  /** The newest run that meets a condition. */
  default Optional<SyncResult> lastRun(Predicate<SyncResult> wanted) {
    for (int limit = 4; ; limit *= 16) {
      List<SyncResult> runs = runs(limit);
      Optional<SyncResult> found = runs.stream().filter(wanted).findFirst();
      if (found.isPresent() || runs.size() < limit) {
        return found;
      }
    }
  }

  /** When the last successful sync of the whole table started. */
  default Optional<Instant> lastSync() {
    return lastRun(
            run -> run.event() == SyncResult.Event.SYNC && run.status() == SyncResult.Status.OK)
        .map(SyncResult::startedAt);
  }

  /** Returns the latest checks, newest first. */
  List<TableCheck> checks(int limit);

  /** Adds a check to the history, if the table has state. Must work without the table's lock. */
  void logCheck(TableCheck check);

  /**
   * Adds a failed run to the history, outside any commit. Does nothing if the destination has no
   * history yet.
   */
  void logFailure(SyncResult run);
}
