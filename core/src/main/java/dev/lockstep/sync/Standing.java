package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.dlt.DltTable;
import dev.lockstep.merge.Validity;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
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
 * @param usesLedger whether the source is files that each load once
 * @param schema null if the table does not exist
 * @param loss what has made it another table than its state describes, such as "was emptied"
 * @param sourceLag what the source is, if it is older than the reads that wrote the table
 */
public record Standing(
    TableState state,
    Strategy strategy,
    Options options,
    boolean changesOnly,
    boolean usesLedger,
    @Nullable TableSchema schema,
    boolean filled,
    @Nullable String loss,
    @Nullable String sourceLag) {

  /** Reads the destination. */
  public static Standing of(Job job) {
    TableState state = job.table().records().state().orElse(TableState.NONE);
    Strategy strategy =
        job.spec()
            .strategy(
                state.strategy() == null && job.dlt().keepsHistory(job.spec())
                    ? Strategy.SCD2
                    : SavedStrategy.of(job.spec(), state));
    job.report().starting(strategy, state.cursor());
    Options options = job.spec().options().usedBy(strategy, job.report()::warn);
    boolean files = job.spec().source().isFiles();
    boolean changesOnly =
        options.has(Option.CHANGES)
            ? options.isOn(Option.CHANGES)
            : files && !strategy.deletesAbsentRows();
    TableSchema schema = job.table().schema().orElse(null);
    TableMarks marks = new TableMarks(job.engine(), job.table());
    String loss =
        (changesOnly && files ? marks.lossOfInbox(state, schema) : marks.loss(state.mark(), schema))
            .orElse(null);
    boolean filled = schema != null && job.table().hasRows(job.engine());
    return new Standing(
        state,
        strategy,
        options,
        changesOnly,
        changesOnly && files,
        schema,
        filled,
        loss,
        filled ? SourcePosition.lag(job, state).orElse(null) : null);
  }

  /** As it stands for a run that no scope limits. */
  public Standing unscoped() {
    return new Standing(
        state,
        strategy,
        options.without(Option.SCOPE),
        changesOnly,
        usesLedger,
        schema,
        filled,
        loss,
        sourceLag);
  }

  /** As it would stand if it were still the table that its state describes. */
  public Standing withoutLoss() {
    return new Standing(
        state, strategy, options, changesOnly, usesLedger, schema, filled, null, sourceLag);
  }

  /** As it would stand if no sync had written it, and a database were its source. */
  Standing unsynced(Strategy writing, Options other, boolean ofChanges) {
    return new Standing(
        TableState.NONE, writing, other, ofChanges, false, schema, filled, null, null);
  }

  public boolean lost() {
    return loss != null;
  }

  /** Whether the table is still the one that an earlier run marked. */
  public boolean isRecognised() {
    return state.mark() != null && !lost();
  }

  /** Whether a sync has written the table, or a user has vouched for it by setting its cursor. */
  public boolean wasSynced() {
    return state.strategy() != null || state.mark() != null;
  }

  public List<Column> storedColumns() {
    return schema == null ? List.of() : schema.columns();
  }

  /** The table as dlt loaded it, if it did. */
  public Optional<DltTable> dlt(Job job) {
    return job.dlt().table(job.spec().destinationTable(), storedColumns(), state);
  }

  /** The destination's name for a column that an option names, or else the name as it is. */
  public String storedName(Job job, String name) {
    return names(job).stored(name, whole -> whole).map(Column::name).orElse(name);
  }

  /** The key as the table, which must exist, names it. Without the option, its primary key. */
  List<String> storedKey(Job job) {
    return options.has(Option.KEY)
        ? Sql.each(options.list(Option.KEY), name -> storedName(job, name))
        : requireNonNull(schema).primaryKey().stream().filter(state::wrote).toList();
  }

  ColumnNames names(Job job) {
    return new ColumnNames(options, storedColumns(), dlt(job));
  }

  /** The columns in which scd2 keeps, or would keep, each version's period. */
  public Validity validity(Job job) {
    return dlt(job).flatMap(DltTable::validity).orElse(Validity.DEFAULT);
  }

  /** Whether the table has versions of rows, which any strategy but scd2 would destroy. */
  public boolean holdsHistory(Job job) {
    return dlt(job).flatMap(DltTable::validity).isPresent()
        || (filled
            && state.strategy() == Strategy.SCD2
            && Columns.find(storedColumns(), Validity.DEFAULT.to()).isPresent());
  }

  /** Refuses a sync that could destroy what is not its own, and says why one starts over. */
  public void admit(Job job) {
    takeover(job)
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    if (filled
        && strategy == Strategy.REPLACE
        && options.strategy().isEmpty()
        && state.strategy() == null) {
      throw Errors.refused(
          "The destination table has rows that Lockstep did not write, and the default strategy would replace them. Set strategy (--strategy) to replace if that is meant, or to merge.");
    }
    if (loss == null) {
      return;
    }
    job.report()
        .warn(
            "The destination table %s since the last run, so everything is read again."
                .formatted(loss));
    if (schema != null && options.has(Option.VERSION) && job.table().tombstones().isPresent()) {
      job.report()
          .warn(
              "Keys that markers deleted before that stay deleted. To forget them, run \"lockstep state reset\".");
    }
  }

  /** Why nothing may write the table from this source or by this strategy, if that is so. */
  public Optional<LockstepException> takeover(Job job) {
    Optional<LockstepException> wrongSource = DeleteGuard.wrongSource(job, this);
    if (wrongSource.isPresent()) {
      return wrongSource;
    }
    if (strategy != Strategy.SCD2 && holdsHistory(job)) {
      return Optional.of(
          Errors.refused(
              "The table holds scd2 history, which %s would destroy. Set strategy to scd2, or set another destination_table.",
              strategy));
    }
    return Optional.empty();
  }

  /** Where loaded files go, if anywhere; refuses a folder or a source that would lose rows. */
  public Optional<Archive> archive(Job job) {
    return options
        .endpoint(Option.ARCHIVE)
        .map(
            folder -> {
              Archive archive = job.source().archive(job.spec().sourceTable(), folder);
              if (!usesLedger) {
                throw Errors.refused(
                    "archive needs changes: true. Otherwise the files are the whole table, and moving them would empty it.");
              }
              if (job.table().holds(archive.folder())) {
                throw Errors.refused(
                    "The archive %s lies in the destination table's folder, where its files would count as rows. Choose a folder outside it.",
                    folder);
              }
              return archive;
            });
  }
}
