package dev.lockstep.write;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Commit;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Classifier;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.DeleteGuard;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.PartialRecordSupport;
import dev.lockstep.plan.ReadMode;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.plan.SavedStrategy;
import dev.lockstep.plan.SourcePosition;
import dev.lockstep.plan.TableDefinition;
import dev.lockstep.plan.TableFingerprints;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.plan.TableTypeHints;
import dev.lockstep.read.CursorProgress;
import dev.lockstep.read.ExternalWrites;
import dev.lockstep.read.Stage;
import dev.lockstep.read.TableRead;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Counts;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes staged rows to the table, in one commit with the state that describes them.
 *
 * @param files the whole ledger to save; empty if it does not change
 * @param clearsLedger whether to delete the saved ledger, because the source is no longer an inbox
 */
public record BatchWriter(
    TableContext context,
    TableMapping mapping,
    DestinationStatus status,
    TableDefinition definition,
    ReadMode mode,
    Coverage coverage,
    List<SourceFile> files,
    boolean clearsLedger) {

  /** Validates the write and prepares the table's layout. Call it before any row is read. */
  public static void prepare(TableContext context, ReadPlanner planner) {
    TableMapping mapping = planner.mapping().orElseThrow();
    planner.requireRereadable();
    new Redelivery(context, planner.status(), mapping).validateColumns();
    new SchemaChange(mapping, planner.status(), List.of()).validate();
    context.table().prepareLayout(mapping.layout(), context.recorder()::warn);
  }

  /** Returns the writer for the rows of a read. */
  public static BatchWriter of(TableContext context, ReadPlanner planner, TableRead read) {
    TableMapping mapping = read.range().query().mapping();
    DestinationStatus status = planner.status();
    boolean wholeTable = new Redelivery(context, status, mapping).isWholeTable();
    return new BatchWriter(
        context,
        mapping,
        status,
        planner.definition(),
        planner.mode(),
        wholeTable ? Coverage.COMPLETE : read.coverage(),
        planner.nextLedger(),
        !planner.canResume() && !status.usesLedger());
  }

  /** Publishes the hidden table of a first load as the destination table. */
  void publish(long rows, CursorProgress next) {
    context.recorder().progress("indexing", rows, rows);
    // The earlier run has already reported the chunks that it loaded.
    Counts counts = Counts.inserts(Math.min(rows, context.recorder().chunkRows()));
    LastRead read = SourcePosition.of(context).after(lastRead(next), true);
    ChecksumUpdate checksum = new ChecksumUpdate(context, status, files);
    commit(
        transaction -> {
          clearObsoleteState(transaction);
          checksum.rewrite(
              mapping.rules(),
              () -> transaction.firstLoadTable().publish(mapping.rules().primaryKey()));
          return toCommit(
              counts,
              next,
              read,
              fingerprints().anyRow(mapping.sampleColumns(mapping.rules()).of(status)),
              rows,
              checksum);
        });
  }

  private TableState commit(Function<TableTransaction, Commit> write) {
    Commit committed =
        context
            .dlt()
            .serialized(
                () -> {
                  try (TableTransaction transaction = context.table().begin()) {
                    Commit commit = write.apply(transaction);
                    transaction.commit(context.recorder().unlessIdle(commit));
                    return commit;
                  }
                });
    context.recorder().committed(requireNonNull(committed.run()));
    return committed.state();
  }

  /** Compares staged rows with the table and applies the difference. */
  public void merge(Stage stage, CursorProgress next) {
    SourcePosition position = SourcePosition.of(context);
    context.recorder().progress("merging", stage.rows(), stage.rows());
    MergeEngine engine = context.engine();
    ConvertedRows converted = wholeRows(engine, mapping.convert(engine, stage.relation()));
    Batch batch = stage.batch(engine, converted);
    ChecksumUpdate checksum = new ChecksumUpdate(context, status, files);
    SchemaChange change = schemaChange(converted);
    change.validate();
    Quarantine quarantine = new Quarantine(context);
    if (context.table().changesSchemaWithRows()) {
      commit(
          transaction -> {
            change.applyWithRows(context, transaction, checksum);
            quarantine.store(converted.badRows(), converted.rules());
            return apply(transaction, converted, batch, next, position, checksum);
          });
    } else {
      change.commitBeforeMerge(context, converted.rules(), checksum);
      quarantine.store(converted.badRows(), converted.rules());
      change.commitAfterMerge(
          context,
          commit(transaction -> apply(transaction, converted, batch, next, position, checksum)));
    }
    change.reportDropped(context);
  }

  /**
   * Compares staged rows with the table, and changes nothing.
   *
   * @param engine the destination's engine, or a wrapper that records its statements
   */
  public ClassifiedRows preview(MergeEngine engine, Stage stage, ConvertedRows converted) {
    context.recorder().progress("comparing", stage.rows(), stage.rows());
    Batch batch = stage.batch(engine, wholeRows(engine, converted));
    TableSchema schema = mapping.stored();
    MergeTarget target =
        schema == null || changesSchema(converted)
            ? mapping.expectedTarget(context, converted.rules(), converted.widened())
            : context.target(storedRows(batch, converted.rules()), schema, converted.rules());
    ClassifiedRows changes =
        classify(
            engine,
            batch,
            converted.rules(),
            clearsTombstones() ? target.withoutTombstones() : target);
    if (schema == null) {
      return changes;
    }
    ClassifiedRows addressed =
        changes.withTarget(context.target(context.table().relation(), schema, converted.rules()));
    return status.dlt(context).map(dlt -> dlt.preview(engine, addressed)).orElse(addressed);
  }

  private ConvertedRows wholeRows(MergeEngine engine, ConvertedRows converted) {
    return PartialRecordSupport.completed(context, engine, mapping, converted, !clearsTombstones());
  }

  private ClassifiedRows classify(
      MergeEngine engine, Batch batch, MergeRules rules, MergeTarget target) {
    Redelivery redelivery = new Redelivery(context, status, mapping);
    ClassifiedRows changes =
        new Classifier(
                engine,
                redelivery.rules(rules, coverage == Coverage.COMPLETE),
                target,
                coverage,
                mapping.comparableCursor(),
                mapping.scope(engine.dialect()).stored())
            .classify(batch);
    mapping.source().files().confirm().run();
    redelivery.validate(changes, coverage == Coverage.COMPLETE);
    new Quarantine(context).warn(batch.badRows());
    warnOfSkippedRows(batch, changes);
    return changes;
  }

  private Commit apply(
      TableTransaction transaction,
      ConvertedRows converted,
      Batch batch,
      CursorProgress next,
      SourcePosition position,
      ChecksumUpdate checksum) {
    DestinationTable table = context.table();
    MergeRules rules = converted.rules();
    clearObsoleteState(transaction);
    TableSchema schema = mapping.stored();
    if (schema == null) {
      schema = TableSchema.of(rules.tableColumns(context.engine().dialect()));
      transaction.create(schema.columns());
    } else if (changesSchema(converted)) {
      schema = table.schema().orElseThrow();
    }
    ClassifiedRows changes =
        classify(
            context.engine(),
            batch,
            rules,
            context.target(storedRows(batch, rules), schema, rules));
    Long rows = rowsBefore();
    DeleteGuard.Read read =
        coverage == Coverage.COMPLETE
            ? DeleteGuard.Read.COMPLETE
            : batch.deletedKeys() == null
                ? DeleteGuard.Read.PARTIAL
                : DeleteGuard.Read.WITH_DELETED_KEYS;
    DeleteGuard guard = new DeleteGuard(context, status, definition, read);
    checksum.merge(mapping, coverage, changes, () -> guard.apply(transaction, changes));
    if (mapping.stored() == null) {
      transaction.addPrimaryKey(rules.primaryKey());
    }
    transaction.firstLoadTable().drop();

    TableState.Fingerprint fingerprint = status.state().fingerprint();
    if (fingerprint == null
        || status.isInvalidated()
        || changes.writesRows()
        || changesSchema(converted)) {
      fingerprint =
          fingerprints()
              .after(changes, mapping.sampleColumns(rules).of(status))
              .following(status.state());
    }
    return toCommit(
        changes.counts(),
        next,
        position.after(lastRead(next), changes.writesRows()),
        fingerprint,
        rows == null ? null : rows + changes.netRowsAdded(),
        checksum);
  }

  /**
   * An incremental run uses the saved row count. A run that compares every row can afford to count
   * them.
   */
  private @Nullable Long rowsBefore() {
    if (!status.hasRows()) {
      return 0L;
    }
    return coverage.isIncremental()
        ? status.state().rows()
        : Long.valueOf(ExternalWrites.countRows(context));
  }

  /**
   * Returns the stored rows to compare with. An incremental run needs only those that could match
   * the batch.
   */
  private String storedRows(Batch batch, MergeRules rules) {
    if (!coverage.isIncremental()) {
      return context.table().relation();
    }
    Column cursorColumn = mapping.comparableCursor();
    List<Column> matchColumns = rules.key();
    if (matchColumns.isEmpty()) {
      matchColumns =
          cursorColumn == null
              ? rules.columns()
              : List.of(Columns.get(rules.columns(), cursorColumn.name()));
    }
    return context
        .table()
        .rowsMatching(
            batch.keys(context.engine().dialect(), rules.key()),
            Columns.without(matchColumns, Columns.names(rules.toBackfill())));
  }

  private SchemaChange schemaChange(ConvertedRows converted) {
    return new SchemaChange(mapping, status, converted.widened());
  }

  private boolean changesSchema(ConvertedRows converted) {
    return !schemaChange(converted).isEmpty();
  }

  /**
   * A scoped run is a one-off, often with its own options, so it must not change where the regular
   * run resumes.
   */
  private boolean keepsSavedProgress() {
    return !mode.savesProgress() && status.matchesState();
  }

  private void clearObsoleteState(TableTransaction transaction) {
    if (clearsLedger && !keepsSavedProgress()) {
      transaction.clearLoadedFiles();
    }
    if (clearsTombstones()) {
      transaction.clearTombstones();
    }
  }

  private boolean clearsTombstones() {
    return !keepsSavedProgress()
        && (mapping.stored() == null
            || (status.usesLedger() && coverage == Coverage.COMPLETE)
            || !definition.keepsTombstones(mapping.rules(), status.state().definition()));
  }

  private Commit toCommit(
      Counts counts,
      CursorProgress next,
      LastRead read,
      TableState.Fingerprint fingerprint,
      @Nullable Long rows,
      ChecksumUpdate checksum) {
    MergeRules rules = mapping.rules();
    TableState before = status.state();
    SchemaChange change = new SchemaChange(mapping, status, List.of());
    boolean scoped = mode == ReadMode.SCOPED;
    TableState state =
        new TableState(
            keepsSavedStrategy() ? before.strategy() : rules.strategy(),
            context.source().identity(),
            keepsSavedProgress()
                ? before.definition()
                : definition.toSave(rules, before.definition()),
            scoped ? change.filledBefore() : Columns.names(rules.columns()),
            change.formerColumns(context.table()),
            keepsSavedProgress() ? before.cursor() : next.cursor(),
            fingerprint,
            rows,
            null,
            TableTypeHints.inferredAfter(status, mapping.source().inferred()),
            read,
            checksum.result());
    return new Commit(state, files, context.recorder().ifCommitted(counts, state.cursor()));
  }

  private LastRead lastRead(CursorProgress next) {
    LastRead before = status.state().lastRead();
    return new LastRead(
        keepsSavedStrategy() ? before.strategyChosen() : SavedStrategy.isChosen(status),
        before.position(),
        keepsSavedProgress() ? before.counts() : next.counts(),
        keepsSavedProgress() ? before.capture() : next.capture());
  }

  private boolean keepsSavedStrategy() {
    return !mode.savesProgress() && !setsStrategy();
  }

  /** Whether a scoped run is the table's first load, and later runs must use the same strategy. */
  private boolean setsStrategy() {
    return !status.hasRows()
        && status.state().strategy() == null
        && (mapping.rules().keepsHistory() || status.options().strategy().isEmpty());
  }

  private TableFingerprints fingerprints() {
    return new TableFingerprints(context.engine(), context.table());
  }

  private void warnOfSkippedRows(Batch batch, ClassifiedRows changes) {
    MergeRules rules = changes.rules();
    if (changes.count(Action.KEEP) > 0) {
      context
          .recorder()
          .warn(
              ("Skipped %s with a stored key but other values: append never updates. To"
                      + " apply such changes, use the merge strategy.")
                  .formatted(Words.count(changes.count(Action.KEEP), "row")));
    }
    if (changes.count(Action.SAME_VERSION) > 0) {
      context
          .recorder()
          .warn(
              "Skipped %s whose values differ from the stored row with the same version."
                  .formatted(Words.count(changes.count(Action.SAME_VERSION), "row")));
    }
    if (rules.deletesAbsentRows()
        && status.hasRows()
        && batch.badRows().makeReadIncomplete(rules)) {
      context
          .recorder()
          .warn(
              "No row was deleted: without a key, any stored row could be one that was"
                  + " rejected. Correct the bad values, or set key.");
    }
    boolean seesOrphans =
        coverage == Coverage.COMPLETE
            && status.hasRows()
            && rules.hasUniqueKey()
            && !rules.changesOnly()
            && !rules.deletesAbsentRows()
            && mode != ReadMode.SCOPED
            && batch.badRows().rejected() == 0;
    long matched = batch.rows() - changes.count(Action.INSERT, Action.TOMBSTONE);
    long orphans = seesOrphans ? changes.target().count(context.engine(), rules) - matched : 0;
    if (orphans > 0) {
      context
          .recorder()
          .warn(
              "The destination keeps %s that the source lacks: %s never deletes them; repair does."
                  .formatted(Words.count(orphans, "row"), rules.strategy()));
    }
  }
}
