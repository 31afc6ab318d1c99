package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Classifier;
import dev.lockstep.merge.Counts;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Target;
import dev.lockstep.pipeline.Option;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows that have been read into the table, in one commit with the state that describes them.
 *
 * @param files the whole ledger; empty if it stays as it is
 * @param forgetsFiles whether the ledger is void, since the source no longer keeps one
 */
public record Landing(
    Job job,
    Plan plan,
    Standing standing,
    Definition definition,
    Coverage coverage,
    List<SourceFile> files,
    boolean forgetsFiles) {

  /** Makes the hidden table the table. */
  void publish(long rows, NextRead next) {
    job.report().progress("indexing", rows, rows);
    // Chunks that an earlier run loaded were read, and are counted, by that run.
    Counts counts = Counts.inserts(Math.min(rows, job.report().hiddenRows()));
    LastRead read = SourcePosition.of(job).after(lastRead(next), true);
    ChecksumUpdate checksum = new ChecksumUpdate(job, standing, files);
    commit(
        () -> {
          forgetVoidRecords();
          checksum.rewrite(
              plan.rules(), () -> job.table().hidden().publish(plan.rules().primaryKey()));
          return checkpoint(
              counts,
              next,
              read,
              marks().anyRow(plan.witness(plan.rules()).of(standing)),
              rows,
              checksum);
        });
  }

  private TableState commit(Supplier<Checkpoint> work) {
    Checkpoint committed = job.commit(work);
    job.report().committed(requireNonNull(committed.run()));
    return committed.state();
  }

  /** Compares staged rows with the table and applies the difference. */
  void merge(String stage, long rows, NextRead next) {
    SourcePosition position = SourcePosition.of(job);
    job.report().progress("merging", rows, rows);
    Engine engine = job.engine();
    Fitting fitting = wholeRows(engine, plan.fit(engine, stage));
    Batch batch = fitting.batch(engine, rows);
    ChecksumUpdate checksum = new ChecksumUpdate(job, standing, files);
    schemaChange(fitting).before(job, fitting.rules(), checksum);
    new Quarantine(job).keep(fitting.rejects(), fitting.rules());
    schemaChange(fitting).after(job, commit(() -> apply(fitting, batch, next, position, checksum)));
  }

  /**
   * Compares staged rows with the table, and changes nothing.
   *
   * @param engine the destination's, or one that watches it
   */
  public Changes foresee(Engine engine, Stage stage, Fitting fitting) {
    job.report().progress("comparing", stage.rows(), stage.rows());
    Batch batch = wholeRows(engine, fitting).batch(engine, stage.rows());
    TableSchema schema = plan.stored();
    Target target =
        schema == null || changesSchema(fitting)
            ? job.foreseenTarget(plan, fitting.rules(), fitting.widened())
            : job.target(storedRows(batch, fitting.rules()), schema, fitting.rules());
    Changes changes =
        classify(
            engine,
            batch,
            fitting.rules(),
            forgetsTombstones() ? target.withoutTombstones() : target);
    if (schema == null) {
      return changes;
    }
    Changes addressed = changes.to(job.target(job.table().relation(), schema, fitting.rules()));
    return standing.dlt(job).map(dlts -> dlts.foresee(engine, addressed)).orElse(addressed);
  }

  private Fitting wholeRows(Engine engine, Fitting fitting) {
    return PatchPlan.completed(job, engine, plan, fitting, !forgetsTombstones());
  }

  private Changes classify(Engine engine, Batch batch, MergeRules rules, Target target) {
    Redelivery redelivery = new Redelivery(job, standing, plan);
    Changes changes =
        new Classifier(
                engine,
                redelivery.rules(rules, coverage == Coverage.COMPLETE),
                target,
                coverage,
                plan.window(),
                plan.scope(engine.dialect()).stored())
            .classify(batch);
    plan.source().origin().confirm().run();
    redelivery.admit(changes, coverage == Coverage.COMPLETE);
    new Quarantine(job).warn(batch.rejects());
    warnOfRowsLeftAlone(batch, changes);
    return changes;
  }

  private Checkpoint apply(
      Fitting fitting,
      Batch batch,
      NextRead next,
      SourcePosition position,
      ChecksumUpdate checksum) {
    DestinationTable table = job.table();
    MergeRules rules = fitting.rules();
    forgetVoidRecords();
    TableSchema schema = plan.stored();
    if (schema == null) {
      schema = TableSchema.of(rules.tableColumns(job.engine().dialect()));
      table.create(schema.columns());
    } else if (changesSchema(fitting)) {
      schema = table.schema().orElseThrow();
    }
    Changes changes =
        classify(job.engine(), batch, rules, job.target(storedRows(batch, rules), schema, rules));
    Long rows = rowsBefore();
    DeleteGuard.Read read =
        coverage == Coverage.COMPLETE ? DeleteGuard.Read.WHOLE : DeleteGuard.Read.PART;
    DeleteGuard guard = new DeleteGuard(job, standing, definition, read);
    checksum.merge(plan, coverage, changes, () -> job.apply(guard, changes));
    if (plan.stored() == null) {
      table.addPrimaryKey(rules.primaryKey());
    }
    table.hidden().drop();

    TableState.Mark mark = standing.state().mark();
    if (mark == null || standing.lost() || changes.writesRows() || changesSchema(fitting)) {
      mark = marks().after(changes, plan.witness(rules).of(standing)).following(standing.state());
    }
    return checkpoint(
        changes.counts(),
        next,
        position.after(lastRead(next), changes.writesRows()),
        mark,
        rows == null ? null : rows + changes.growth(),
        checksum);
  }

  /** An increment trusts the state; a run that has compared everything can afford to count. */
  private @Nullable Long rowsBefore() {
    if (!standing.filled()) {
      return 0L;
    }
    return coverage.isIncrement()
        ? standing.state().rows()
        : Long.valueOf(ForeignWrites.countRows(job));
  }

  /** An increment need only be compared with the rows that could be its own. */
  private String storedRows(Batch batch, MergeRules rules) {
    if (!coverage.isIncrement()) {
      return job.table().relation();
    }
    Column window = plan.window();
    List<Column> telling = rules.key();
    if (telling.isEmpty()) {
      telling =
          window == null ? rules.columns() : List.of(Columns.get(rules.columns(), window.name()));
    }
    return job.table()
        .rowsLike(batch.relation(), Columns.without(telling, Columns.names(rules.owed())));
  }

  private SchemaChange schemaChange(Fitting fitting) {
    return new SchemaChange(plan, standing, fitting.widened());
  }

  private boolean changesSchema(Fitting fitting) {
    return !schemaChange(fitting).isEmpty();
  }

  /** A scoped run is a one-off, often with options of its own: the usual run goes on as before. */
  private boolean leavesProgressAlone() {
    return plan.rules().options().has(Option.SCOPE) && standing.isRecognised();
  }

  private void forgetVoidRecords() {
    if (forgetsFiles && !leavesProgressAlone()) {
      job.table().records().forgetFiles();
    }
    if (forgetsTombstones()) {
      job.table().forgetTombstones();
    }
  }

  private boolean forgetsTombstones() {
    return !leavesProgressAlone()
        && (plan.stored() == null
            || (standing.usesLedger() && coverage == Coverage.COMPLETE)
            || !definition.keepsTombstones(plan.rules(), standing.state().definition()));
  }

  private Checkpoint checkpoint(
      Counts counts,
      NextRead next,
      LastRead read,
      TableState.Mark mark,
      @Nullable Long rows,
      ChecksumUpdate checksum) {
    MergeRules rules = plan.rules();
    TableState before = standing.state();
    SchemaChange change = new SchemaChange(plan, standing, List.of());
    boolean scoped = rules.options().has(Option.SCOPE);
    TableState state =
        new TableState(
            leavesStrategyAlone() ? before.strategy() : rules.strategy(),
            job.source().identity(),
            leavesProgressAlone()
                ? before.definition()
                : definition.toSave(rules, before.definition()),
            scoped ? change.filledBefore() : Columns.names(rules.columns()),
            change.former(job.table()),
            leavesProgressAlone() ? before.cursor() : next.cursor(),
            mark,
            rows,
            null,
            TableGuidance.inferredAfter(standing, plan.source().inferred()),
            read,
            checksum.result());
    return new Checkpoint(state, files, job.report().ifCommitted(counts, state.cursor()));
  }

  private LastRead lastRead(NextRead next) {
    LastRead before = standing.state().lastRead();
    return new LastRead(
        leavesStrategyAlone() ? before.strategyChosen() : SavedStrategy.isChosen(standing),
        before.position(),
        leavesProgressAlone() ? before.counts() : next.counts());
  }

  private boolean leavesStrategyAlone() {
    return plan.rules().options().has(Option.SCOPE) && !isFirstOfItsKind();
  }

  /** Whether a scoped run makes a table that later runs must take the same way. */
  private boolean isFirstOfItsKind() {
    return !standing.filled()
        && standing.state().strategy() == null
        && (plan.rules().keepsHistory() || standing.options().strategy().isEmpty());
  }

  private TableMarks marks() {
    return new TableMarks(job.engine(), job.table());
  }

  private void warnOfRowsLeftAlone(Batch batch, Changes changes) {
    MergeRules rules = changes.rules();
    if (changes.count(Action.KEEP) > 0) {
      job.report()
          .warn(
              "Skipped %s with a stored key but other values: append never updates. Use merge if edits should arrive."
                  .formatted(Words.count(changes.count(Action.KEEP), "row")));
    }
    if (changes.count(Action.TIE) > 0) {
      job.report()
          .warn(
              "Skipped %s with other values than the stored row of the same version."
                  .formatted(Words.count(changes.count(Action.TIE), "row")));
    }
    if (rules.deletesAbsentRows()
        && standing.filled()
        && batch.rejects().leaveReadIncomplete(rules)) {
      job.report()
          .warn(
              "No row was deleted: without a key, any stored row could be one that was rejected. Mend the bad values, or set key.");
    }
    boolean seesOrphans =
        coverage == Coverage.COMPLETE
            && standing.filled()
            && rules.hasUniqueKey()
            && !rules.changesOnly()
            && !rules.strategy().deletesAbsentRows()
            && !rules.options().has(Option.SCOPE)
            && batch.rejects().rejected() == 0;
    long matched = batch.rows() - changes.count(Action.INSERT, Action.BURY);
    long orphans = seesOrphans ? changes.target().count(job.engine(), rules) - matched : 0;
    if (orphans > 0) {
      job.report()
          .warn(
              "The destination keeps %s that the source lacks: %s never deletes them; repair does."
                  .formatted(Words.count(orphans, "row"), rules.strategy()));
    }
  }
}
