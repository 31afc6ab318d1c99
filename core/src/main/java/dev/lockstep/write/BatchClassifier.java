package dev.lockstep.write;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Classifier;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.NarrowSearch;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;

/** Compares a sync's batch with the table, and warns of the rows that the sync leaves alone. */
record BatchClassifier(
    TableContext context, TableMapping mapping, DestinationStatus status, Coverage coverage) {

  ClassifiedRows classify(MergeEngine engine, Batch batch, MergeRules rules, MergeTarget target) {
    Redelivery redelivery = new Redelivery(context, status, mapping);
    ClassifiedRows changes =
        new Classifier(
                engine,
                redelivery.rules(rules, coverage == Coverage.COMPLETE),
                target,
                coverage,
                mapping.comparableCursor(),
                mapping.scope(engine.dialect()).stored())
            .classify(
                batch,
                () ->
                    (coverage.isIncremental()
                            ? mapping.expectedTarget(context, rules, List.of())
                            : target)
                        .count(engine, rules));
    mapping.source().files().confirm().run();
    redelivery.validate(changes, coverage == Coverage.COMPLETE);
    new Quarantine(context).warn(batch.badRows());
    warnOfSkippedRows(batch, changes);
    return changes;
  }

  /**
   * Returns the stored rows to compare with. An incremental run needs only those that could match
   * the batch. A {@link NarrowSearch} selects those itself.
   */
  String storedRows(Batch batch, MergeRules rules, TableSchema schema) {
    if (!coverage.isIncremental()
        || NarrowSearch.applies(context.engine().dialect(), rules, schema)) {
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

  /**
   * Like {@link #storedRows}, for a sync that goes on to write. A checksum then needs all the old
   * values of the changed rows, so the comparison may as well read them.
   */
  String rowsToChange(Batch batch, MergeRules rules, TableSchema schema) {
    Dialect dialect = context.engine().dialect();
    boolean readsWholeRows =
        status.keepsChecksum()
            && coverage.isIncremental()
            && rules.hasUniqueKey()
            && rules.strategy() != Strategy.APPEND
            && rules.toBackfill().isEmpty()
            && Columns.names(rules.tableColumns(dialect))
                .containsAll(Columns.names(schema.columns()));
    return readsWholeRows
        ? context.table().rowsToReread(batch, rules.key(), dialect)
        : storedRows(batch, rules, schema);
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
            && rules.canReadWholeTable()
            && !rules.deletesAbsentRows()
            && batch.badRows().rejected() == 0;
    long matched = batch.rows() - changes.counts().inserted() - changes.count(Action.TOMBSTONE);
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
