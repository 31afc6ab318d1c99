package dev.lockstep.write;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Commit;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.DeleteGuard;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.PartialRecordSupport;
import dev.lockstep.plan.ReadMode;
import dev.lockstep.plan.ReadPlanner;
import dev.lockstep.plan.SourcePosition;
import dev.lockstep.plan.TableDefinition;
import dev.lockstep.plan.TableFingerprints;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.CursorProgress;
import dev.lockstep.read.ExternalWrites;
import dev.lockstep.read.Stage;
import dev.lockstep.read.TableRead;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Counts;
import dev.lockstep.state.Fingerprint;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.TableState;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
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
    LastRead read = firstRead(next);
    commit(
        transaction ->
            filled(
                transaction,
                () -> transaction.firstLoadTable().publish(mapping.rules().primaryKey()),
                counts,
                rows,
                next,
                read));
  }

  /** Commits a table that {@code fill} creates and loads, returning the number of rows. */
  void create(ToLongFunction<TableTransaction> fill, CursorProgress next) {
    commit(
        transaction -> {
          long rows = fill.applyAsLong(transaction);
          context.recorder().progress("indexing", rows, rows);
          return filled(
              transaction,
              () -> transaction.addPrimaryKey(mapping.rules().primaryKey()),
              Counts.inserts(rows),
              rows,
              next,
              firstRead(next));
        });
  }

  private LastRead firstRead(CursorProgress next) {
    return SourcePosition.of(context).after(nextState().lastRead(next), true);
  }

  /** Takes the last step of a first load, and returns its commit. */
  private Commit filled(
      TableTransaction transaction,
      Runnable lastStep,
      Counts counts,
      long rows,
      CursorProgress next,
      LastRead read) {
    ChecksumUpdate checksum = new ChecksumUpdate(context, status, files);
    nextState().clearObsoleteState(transaction);
    checksum.rewrite(mapping.rules(), lastStep);
    Fingerprint fingerprint =
        fingerprints().anyRow(mapping.sampleColumns(mapping.rules()).of(status));
    return nextState().toCommit(counts, next, read, fingerprint, rows, checksum);
  }

  private TableState commit(Function<TableTransaction, Commit> write) {
    Commit committed =
        context
            .dlt()
            .serialized(
                () ->
                    context.commit(
                        transaction -> {
                          Commit commit = write.apply(transaction);
                          context.recorder().progress("committing", 0, 0);
                          return commit;
                        }));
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
            : context.target(
                classifier().storedRows(batch, converted.rules(), schema),
                schema,
                converted.rules());
    ClassifiedRows changes =
        classifier()
            .classify(
                engine,
                batch,
                converted.rules(),
                nextState().clearsTombstones() ? target.withoutTombstones() : target);
    if (schema == null) {
      return changes;
    }
    ClassifiedRows addressed =
        changes.withTarget(context.target(context.table().relation(), schema, converted.rules()));
    return status.dlt(context).map(dlt -> dlt.preview(engine, addressed)).orElse(addressed);
  }

  private ConvertedRows wholeRows(MergeEngine engine, ConvertedRows converted) {
    return PartialRecordSupport.completed(
        context, engine, mapping, converted, !nextState().clearsTombstones());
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
    nextState().clearObsoleteState(transaction);
    TableSchema schema = mapping.stored();
    if (schema == null) {
      schema = TableSchema.of(rules.tableColumns(context.engine().dialect()));
      transaction.create(schema.columns());
    } else if (changesSchema(converted)) {
      schema = table.schema().orElseThrow();
    }
    ClassifiedRows changes =
        classifier()
            .classify(
                context.engine(),
                batch,
                rules,
                context.target(classifier().rowsToChange(batch, rules, schema), schema, rules));
    Long rows = rowsBefore();
    DeleteGuard.Read read =
        coverage == Coverage.COMPLETE
            ? DeleteGuard.Read.COMPLETE
            : batch.deletedKeys() == null
                ? DeleteGuard.Read.PARTIAL
                : DeleteGuard.Read.WITH_DELETED_KEYS;
    DeleteGuard guard = new DeleteGuard(context, status, definition, read);
    context.recorder().progress("writing", batch.rows(), batch.rows());
    checksum.merge(mapping, coverage, changes, () -> guard.apply(transaction, changes));
    if (mapping.stored() == null) {
      transaction.addPrimaryKey(rules.primaryKey());
    }
    transaction.firstLoadTable().drop();

    Fingerprint fingerprint = status.state().fingerprint();
    TableFingerprints.SampleColumns sample = mapping.sampleColumns(rules).of(status);
    if (fingerprint == null || status.isInvalidated() || changesSchema(converted)) {
      fingerprint = fingerprints().after(changes, sample).following(status.state());
    } else if (changes.writesRows()) {
      fingerprint = fingerprints().after(changes, sample, fingerprint).following(status.state());
    }
    return nextState()
        .toCommit(
            changes.counts(),
            next,
            position.after(nextState().lastRead(next), changes.writesRows()),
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

  private SchemaChange schemaChange(ConvertedRows converted) {
    return new SchemaChange(mapping, status, converted.widened());
  }

  private boolean changesSchema(ConvertedRows converted) {
    return !schemaChange(converted).isEmpty();
  }

  private BatchClassifier classifier() {
    return new BatchClassifier(context, mapping, status, coverage);
  }

  private NextState nextState() {
    return new NextState(context, mapping, status, definition, mode, coverage, files, clearsLedger);
  }

  private TableFingerprints fingerprints() {
    return new TableFingerprints(context.engine(), context.table());
  }
}
