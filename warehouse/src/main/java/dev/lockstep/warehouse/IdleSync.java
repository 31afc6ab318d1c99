package dev.lockstep.warehouse;

import dev.lockstep.SyncResult;
import dev.lockstep.connector.Commit;
import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import java.util.Optional;

/**
 * Ends a run that has written nothing with a {@link Note}, because a commit or an INSERT into the
 * history would wake the warehouse.
 */
record IdleSync(WarehouseStateStore store, ResultCache cache) {
  /** Returns false, and saves nothing, if the state has changed in a way that needs a commit. */
  boolean finish(Commit commit) {
    TableState before = store.record().state();
    Optional<CapturePosition> moved = onlyMove(before, commit.state());
    if (moved.isEmpty() && !before.equals(commit.state())) {
      return false;
    }
    RunRecord run = commit.run();
    // A loop's idle round has no run, so it needs a note only for results that are new.
    boolean savesResults =
        cache.isRecording()
            && (run == null
                ? commit.isIdle() && cache.isAwake()
                : run.event() == SyncResult.Event.SYNC);
    if (moved.isPresent() || (cache.isAwake() && (savesResults || run != null))) {
      // The comparison may have seen a part of what another writer did, and its note must stay.
      store.requireCurrent();
    }
    boolean isNoted = false;
    if (moved.isPresent() || savesResults) {
      Note note = store.note();
      Note placed = moved.map(at -> note.withPosition(store.head().orElseThrow(), at)).orElse(note);
      Note whole = (run == null ? placed : placed.withRun(run)).withResults(cache.results());
      isNoted = savesResults && store.save(whole);
      if (!isNoted && moved.isPresent() && !store.save(placed)) {
        return false;
      }
    }
    if (run != null && (cache.isAwake() || !isNoted)) {
      store.log().add(run);
    }
    return true;
  }

  /** Returns the new position if it is another place in the same log, and all else is the same. */
  private static Optional<CapturePosition> onlyMove(TableState before, TableState after) {
    CapturePosition from = before.lastRead().capture();
    return Optional.ofNullable(after.lastRead().capture())
        .filter(to -> from != null && from.method() == to.method() && from.name().equals(to.name()))
        .filter(to -> !to.equals(from))
        .filter(to -> after.equals(before.withLastRead(before.lastRead().withCapture(to))));
  }
}
