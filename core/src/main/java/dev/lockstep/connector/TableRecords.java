package dev.lockstep.connector;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** What a destination remembers about one table. Reading creates nothing. */
public interface TableRecords {
  /** Refuses state of a newer format. */
  Optional<TableState> state();

  /** The ledger of loaded files, by name. */
  Map<String, SourceFile> files();

  /** Newest first. */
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

  /** Newest first. */
  List<TableCheck> checks(int limit);

  /** Logs a check, if the table has state. It needs no lock. */
  void logCheck(TableCheck check);

  /** Empties the ledger; part of a commit. */
  void forgetFiles();

  /** Logs a failed run by itself, if the destination has a log already. */
  void logFailure(SyncResult run);
}
