package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Archive;
import dev.lockstep.dlt.DltTable;
import dev.lockstep.merge.ValidityColumns;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.run.TableContext;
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
 * @param invalidation what has made it another table than its state describes, such as "was
 *     emptied"
 * @param sourceLag what the source is, if it is older than the reads that wrote the table
 */
public record DestinationStatus(
    TableState state,
    Strategy strategy,
    Options options,
    boolean changesOnly,
    boolean usesLedger,
    @Nullable TableSchema schema,
    boolean hasRows,
    @Nullable String invalidation,
    @Nullable String sourceLag) {

  /** Reads the destination. */
  public static DestinationStatus of(TableContext context) {
    TableState state = context.table().stateStore().state().orElse(TableState.NONE);
    Strategy strategy =
        context
            .spec()
            .strategy(
                state.strategy() == null && context.dlt().keepsHistory(context.spec())
                    ? Strategy.SCD2
                    : SavedStrategy.of(context.spec(), state));
    context.recorder().starting(strategy, state.cursor());
    Options options = context.spec().options().forStrategy(strategy, context.recorder()::warn);
    boolean files = context.spec().source().isFiles();
    boolean changesOnly =
        options.has(Option.CHANGES)
            ? options.isOn(Option.CHANGES)
            : files && !strategy.deletesAbsentRows();
    TableSchema schema = context.table().schema().orElse(null);
    TableFingerprints fingerprints = new TableFingerprints(context.engine(), context.table());
    String loss =
        (changesOnly && files
                ? fingerprints.invalidationOfInbox(state, schema)
                : fingerprints.invalidation(state.fingerprint(), schema))
            .orElse(null);
    boolean filled = schema != null && context.table().hasRows(context.engine());
    return new DestinationStatus(
        state,
        strategy,
        options,
        changesOnly,
        changesOnly && files,
        schema,
        filled,
        loss,
        filled ? SourcePosition.lag(context, state).orElse(null) : null);
  }

  /** As it stands for a run that no scope limits. */
  public DestinationStatus unscoped() {
    return new DestinationStatus(
        state,
        strategy,
        options.without(Option.SCOPE),
        changesOnly,
        usesLedger,
        schema,
        hasRows,
        invalidation,
        sourceLag);
  }

  /** As it would stand if it were still the table that its state describes. */
  public DestinationStatus withoutInvalidation() {
    return new DestinationStatus(
        state, strategy, options, changesOnly, usesLedger, schema, hasRows, null, sourceLag);
  }

  /** As it would stand if no sync had written it, and a database were its source. */
  public DestinationStatus unsynced(Strategy writing, Options other, boolean ofChanges) {
    return new DestinationStatus(
        TableState.NONE, writing, other, ofChanges, false, schema, hasRows, null, null);
  }

  public boolean isInvalidated() {
    return invalidation != null;
  }

  /** Whether the table is still the one that an earlier run marked. */
  public boolean matchesState() {
    return state.fingerprint() != null && !isInvalidated();
  }

  /** Whether a sync has written the table, or a user has vouched for it by setting its cursor. */
  public boolean wasSynced() {
    return state.strategy() != null || state.fingerprint() != null;
  }

  public List<Column> storedColumns() {
    return schema == null ? List.of() : schema.columns();
  }

  /** The table as dlt loaded it, if it did. */
  public Optional<DltTable> dlt(TableContext context) {
    return context.dlt().table(context.spec().destinationTable(), storedColumns(), state);
  }

  /** The destination's name for a column that an option names, or else the name as it is. */
  public String storedName(TableContext context, String name) {
    return names(context).stored(name, whole -> whole).map(Column::name).orElse(name);
  }

  /** The key as the table, which must exist, names it. Without the option, its primary key. */
  public List<String> storedKey(TableContext context) {
    return options.has(Option.KEY)
        ? Sql.each(options.list(Option.KEY), name -> storedName(context, name))
        : requireNonNull(schema).primaryKey().stream().filter(state::wrote).toList();
  }

  ColumnNames names(TableContext context) {
    return new ColumnNames(options, storedColumns(), dlt(context));
  }

  /** The columns in which scd2 keeps, or would keep, each version's period. */
  public ValidityColumns validity(TableContext context) {
    return dlt(context).flatMap(DltTable::validity).orElse(ValidityColumns.DEFAULT);
  }

  /** Whether the table has versions of rows, which any strategy but scd2 would destroy. */
  public boolean holdsHistory(TableContext context) {
    return dlt(context).flatMap(DltTable::validity).isPresent()
        || (hasRows
            && state.strategy() == Strategy.SCD2
            && Columns.find(storedColumns(), ValidityColumns.DEFAULT.to()).isPresent());
  }

  /** Refuses a sync that could destroy what is not its own, and says why one starts over. */
  public void validate(TableContext context) {
    writeRefusal(context)
        .ifPresent(
            refusal -> {
              throw refusal;
            });
    if (hasRows
        && strategy == Strategy.REPLACE
        && options.strategy().isEmpty()
        && state.strategy() == null) {
      throw Errors.refused(
          "The destination table has rows that Lockstep did not write, and the default strategy would replace them. Set strategy (--strategy) to replace if that is meant, or to merge.");
    }
    if (invalidation == null) {
      return;
    }
    context
        .recorder()
        .warn(
            "The destination table %s since the last run, so everything is read again."
                .formatted(invalidation));
    if (schema != null && options.has(Option.VERSION) && context.table().tombstones().isPresent()) {
      context
          .recorder()
          .warn(
              "Keys that markers deleted before that stay deleted. To forget them, run \"lockstep state reset\".");
    }
  }

  /** Why nothing may write the table from this source or by this strategy, if that is so. */
  public Optional<LockstepException> writeRefusal(TableContext context) {
    Optional<LockstepException> wrongSource = DeleteGuard.wrongSource(context, this);
    if (wrongSource.isPresent()) {
      return wrongSource;
    }
    if (strategy != Strategy.SCD2 && holdsHistory(context)) {
      return Optional.of(
          Errors.refused(
              "The table holds scd2 history, which %s would destroy. Set strategy to scd2, or set another destination_table.",
              strategy));
    }
    return Optional.empty();
  }

  /** Where loaded files go, if anywhere; refuses a folder or a source that would lose rows. */
  public Optional<Archive> archive(TableContext context) {
    return options
        .endpoint(Option.ARCHIVE)
        .map(
            folder -> {
              Archive archive = context.source().archive(context.spec().sourceTable(), folder);
              if (!usesLedger) {
                throw Errors.refused(
                    "archive needs changes: true. Otherwise the files are the whole table, and moving them would empty it.");
              }
              if (context.table().containsPath(archive.folder())) {
                throw Errors.refused(
                    "The archive %s lies in the destination table's folder, where its files would count as rows. Choose a folder outside it.",
                    folder);
              }
              return archive;
            });
  }
}
