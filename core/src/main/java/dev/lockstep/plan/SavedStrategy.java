package dev.lockstep.plan;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.TableState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The strategy that a table was last synced with, which a run uses unless it names another. */
public final class SavedStrategy {
  private SavedStrategy() {}

  /** Returns the strategy that a run uses. */
  static Strategy forRun(TableContext context, TableState state) {
    TableSpec spec = context.spec();
    Strategy saved =
        state.strategy() == null && context.dlt().keepsHistory(spec)
            ? Strategy.SCD2
            : of(spec, state);
    boolean isDefault = saved == null && spec.options().strategy().isEmpty();
    return isDefault && capturesWithoutKey(context) ? Strategy.REPLACE : spec.strategy(saved);
  }

  /** {@code capture} is often set for all tables, and one without a key can only be replaced. */
  private static boolean capturesWithoutKey(TableContext context) {
    Options options = context.spec().options();
    return options.has(Option.CAPTURE)
        && !options.has(Option.KEY)
        && context
            .source()
            .table(
                context.spec().sourceTable(),
                new TableTypeHints(options, List.of()),
                Optional.empty())
            .schema()
            .primaryKey()
            .isEmpty();
  }

  /**
   * Returns the saved strategy, or null if there is none or it no longer applies. A {@code replace}
   * that was only the default must stop deleting rows once the options imply a merge.
   */
  private static @Nullable Strategy of(TableSpec spec, TableState state) {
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
