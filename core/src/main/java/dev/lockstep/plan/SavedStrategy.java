package dev.lockstep.plan;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.TableState;
import org.jspecify.annotations.Nullable;

/** The strategy that a table was last synced with, which a run uses unless it names another. */
public final class SavedStrategy {
  private SavedStrategy() {}

  /**
   * Returns the saved strategy, or null if there is none or it no longer applies. A {@code replace}
   * that was only the default must stop deleting rows once the options imply a merge.
   */
  static @Nullable Strategy of(TableSpec spec, TableState state) {
    boolean obsolete =
        state.strategy() == Strategy.REPLACE
            && !wasChosen(state)
            && spec.strategy(null) == Strategy.MERGE;
    return obsolete ? null : state.strategy();
  }

  /** Whether a user named the strategy of this run, now or for an earlier run. */
  public static boolean isChosen(DestinationStatus status) {
    return status.options().strategy().isPresent()
        || (status.strategy() == status.state().strategy() && wasChosen(status.state()));
  }

  /**
   * Older states do not record this. But {@code replace} with a key is never the default, so the
   * user chose it.
   */
  private static boolean wasChosen(TableState state) {
    return state.lastRead().strategyChosen()
        || (state.strategy() == Strategy.REPLACE
            && state.definition().containsKey(Option.KEY.toString()));
  }
}
