package dev.lockstep.command;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.run.TableRun;

/**
 * What a command does to each table of a run. Tables that run at once call it from several threads.
 *
 * @param <R> one table's result
 */
public interface TableTask<R> {
  /** Returns true if the task may write the table and so needs its lock. */
  boolean writes(TableSpec table);

  /** Returns the event under which the history records the table's run. */
  default SyncResult.Event event(TableSpec table) {
    return table.options().scope().isPresent() ? SyncResult.Event.RELOAD : SyncResult.Event.SYNC;
  }

  /** Whether a wildcard also selects synced tables that its source no longer has. */
  default boolean includesDroppedTables() {
    return false;
  }

  /** Receives the recorder of a table, or of a wildcard, before anything is recorded. */
  default void starting(TableSpec table, RunRecorder recorder) {}

  R run(TableRun table);

  /** The result of a table that could not be started. */
  R failed(RunRecorder recorder, LockstepException cause);

  /** Returns a result's status. Tables that are ordered after this one run only if it is OK. */
  default SyncResult.Status status(R result) {
    return SyncResult.Status.OK;
  }
}
