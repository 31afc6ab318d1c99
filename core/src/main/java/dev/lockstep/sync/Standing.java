package dev.lockstep.sync;

import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table stands before its source is looked at.
 *
 * @param options those that the strategy uses
 * @param schema null if the table does not exist
 * @param lost whether the table is no longer the one that its state describes
 */
record Standing(
    TableState state,
    Strategy strategy,
    Options options,
    boolean changesOnly,
    @Nullable TableSchema schema,
    boolean filled,
    boolean lost) {

  /** Reads the destination; refuses a run that could destroy what is not its own. */
  static Standing of(Job job) {
    TableState state = job.table().records().state().orElse(TableState.NONE);
    Strategy strategy = job.spec().strategy(state.strategy());
    job.report().starting(strategy, state.cursor());
    Options options = job.spec().options().usedBy(strategy, job.report()::warn);
    boolean changesOnly =
        options.has(Option.CHANGES)
            ? options.isOn(Option.CHANGES)
            : job.spec().source().isFiles() && !strategy.deletesAbsentRows();

    TableSchema schema = job.table().schema().orElse(null);
    TableMarks marks = new TableMarks(job.engine(), job.table());
    Optional<String> loss = marks.loss(state.mark(), schema);
    boolean filled = schema != null && marks.isFilled();
    Standing standing =
        new Standing(state, strategy, options, changesOnly, schema, filled, loss.isPresent());
    standing.refuseTakeover(job.source().identity());
    loss.ifPresent(
        what ->
            job.report()
                .warn(
                    "The destination table %s since the last run, so everything is read again."
                        .formatted(what)));
    if (loss.isPresent()
        && schema != null
        && options.has(Option.VERSION)
        && job.table().tombstones().isPresent()) {
      job.report()
          .warn(
              "Keys that markers deleted before that stay deleted. To forget them, run \"lockstep state reset\".");
    }
    return standing;
  }

  /** Whether the table is still the one that an earlier run marked. */
  boolean isRecognised() {
    return state.mark() != null && !lost;
  }

  List<Column> storedColumns() {
    return schema == null ? List.of() : schema.columns();
  }

  private void refuseTakeover(String source) {
    if (schema != null && state.source() != null && !state.source().equals(source)) {
      throw Errors.refused(
          "The table was synced from a different source (%s; now %s). If the new one is right, run"
              + " \"lockstep state reset\" for this table; otherwise set another destination_table.",
          state.source(), source);
    }
    if (!filled) {
      return;
    }
    if (strategy == Strategy.REPLACE && options.strategy().isEmpty() && state.strategy() == null) {
      throw Errors.refused(
          "The destination table has rows that Lockstep did not write, and the default strategy"
              + " would replace them. Set strategy (--strategy) to replace if that is meant, or to"
              + " merge.");
    }
    if (state.strategy() == Strategy.SCD2
        && strategy != Strategy.SCD2
        && Columns.find(storedColumns(), MergeRules.VALID_TO).isPresent()) {
      throw Errors.refused(
          "The table holds scd2 history, which %s would destroy. Keep scd2, or set another"
              + " destination_table.",
          strategy);
    }
  }
}
