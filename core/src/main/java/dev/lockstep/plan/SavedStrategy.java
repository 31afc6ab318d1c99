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
   * Null if there is none, or if it no longer counts. A {@code replace} that was only the default
   * must not go on deleting once the options ask for a merge.
   */
  static @Nullable Strategy of(TableSpec spec, TableState state) {
    boolean outgrown =
        state.strategy() == Strategy.REPLACE
            && !wasChosen(state)
            && spec.strategy(null) == Strategy.MERGE;
    return outgrown ? null : state.strategy();
  }

  /** Whether a user named the strategy of this run, now or for an earlier run. */
  public static boolean isChosen(DestinationStatus status) {
    return status.options().strategy().isPresent()
        || (status.strategy() == status.state().strategy() && wasChosen(status.state()));
  }

  /** A state may not say. But with a key, the default would not have been {@code replace}. */
  private static boolean wasChosen(TableState state) {
    return state.lastRead().strategyChosen()
        || (state.strategy() == Strategy.REPLACE
            && state.definition().containsKey(Option.KEY.toString()));
  }
}
