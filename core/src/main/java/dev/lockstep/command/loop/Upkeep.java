package dev.lockstep.command.loop;

import dev.lockstep.LockstepException;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Retention;
import dev.lockstep.connector.StateStore;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The chores that keep one table's destination in order while it is synced all the time. The
 * table's runs use it one after the other.
 */
final class Upkeep {
  /** How many syncs the history keeps. */
  private static final int HISTORY = 5000;

  private static final int RUNS_BETWEEN_TIDYING = 50;
  private static final Duration LONGEST_UNTIDY = Duration.ofMinutes(10);
  private static final Duration LONGEST_UNNOTED = Duration.ofSeconds(10);

  private final Duration noteEvery;
  private final Retention retention;

  /** The start of the last success that the destination knows of; null after a failure. */
  private @Nullable Instant recorded;

  private int untidyRuns;
  private long untidySince;

  Upkeep(Duration maxLag, Retention retention) {
    this.noteEvery = Collections.min(List.of(LONGEST_UNNOTED, maxLag.dividedBy(4)));
    this.retention = retention;
  }

  /**
   * Tidies the table if it is due. This comes before the sync, so that the history of a table that
   * always fails is trimmed too. A failure here is only a warning.
   */
  synchronized void beforeSync(TableContext context) {
    if (untidyRuns == 0
        || (untidyRuns < RUNS_BETWEEN_TIDYING
            && System.nanoTime() - untidySince < LONGEST_UNTIDY.toNanos())) {
      return;
    }
    untidyRuns = 0;
    try {
      StateStore store = context.table().stateStore();
      // The last success must outlast any number of failures after it.
      store.lastSuccess().ifPresent(store::noteSuccess);
      store.trimHistory(HISTORY);
      context.recorder().progress("tidying", 0, 0);
      context.table().tidy(retention, context.recorder()::warn);
    } catch (LockstepException e) {
      if (!context.recorder().isStopped()) {
        context.recorder().warn("The table could not be tidied: " + Message.of(e));
      }
    }
  }

  /** An idle round is not logged, so now and then it tells the destination that it succeeded. */
  synchronized void afterSync(TableContext context) {
    SyncResult run = context.recorder().currentResult(null);
    if (!context.recorder().isIdle(run)) {
      recorded = run.startedAt();
    } else if (recorded == null
        || Duration.between(recorded, run.startedAt()).abs().compareTo(noteEvery) >= 0) {
      context.table().stateStore().noteSuccess(run);
      recorded = run.startedAt();
    }
  }

  synchronized void finished(SyncResult run, boolean isIdle) {
    if (run.status() != SyncResult.Status.OK) {
      recorded = null;
    }
    if (!isIdle && untidyRuns++ == 0) {
      untidySince = System.nanoTime();
    }
  }
}
