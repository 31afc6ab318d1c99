package dev.lockstep.sql;

import static dev.lockstep.merge.Action.UPDATE;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Feature;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;

/**
 * Applies changes in which rows may take over each other's unique values. A unique index is checked
 * row by row, so one UPDATE that swaps two values fails although its result is valid.
 *
 * <p>The ordinary statements are tried first. If the database rejects them, the rows first get
 * {@link PlaceholderValues placeholder values}. If the constraints allow no placeholder, the rows
 * are deleted and reinserted, but only if no trigger or foreign key would act on that. Not
 * thread-safe.
 */
final class UniqueSwaps {
  private final WritableCatalog catalog;
  private final String table;
  private final ClassifiedRows changes;
  private final Constraints constraints;

  UniqueSwaps(WritableCatalog catalog, String table, ClassifiedRows changes) {
    this.catalog = catalog;
    this.table = table;
    this.changes = changes;
    this.constraints = catalog.constraints(table);
  }

  void write() {
    List<List<Column>> indexes =
        changes.count(UPDATE) < 2 || changes.rules().keepsHistory() ? List.of() : updatedIndexes();
    if (indexes.isEmpty()) {
      writer(ChangeStatements.Updates.BY_ADDRESS).write();
    } else if (catalog.engine().dialect().has(Feature.SAVEPOINTS)) {
      writeOrRetry(indexes);
    } else {
      writer(
              mayReinsert()
                  ? ChangeStatements.Updates.REINSERTED
                  : ChangeStatements.Updates.BY_ADDRESS)
          .write();
    }
  }

  /** Returns, for each unique index that the update affects, the columns that may change. */
  private List<List<Column>> updatedIndexes() {
    List<Column> changing =
        changes.target().schema().columns().stream()
            .filter(
                column -> column.is(Column.Trait.GENERATED) || updated().contains(column.name()))
            .toList();
    return constraints.uniqueIndexes().stream()
        .map(
            names ->
                names.stream()
                    .flatMap(name -> Columns.find(changing, name).stream())
                    .distinct()
                    .toList())
        .filter(columns -> !columns.isEmpty())
        .toList();
  }

  private void writeOrRetry(List<List<Column>> indexes) {
    Savepoint start = Savepoint.set(catalog.engine(), "_lockstep_swaps");
    Optional<LockstepException> refusal =
        start.attempt(writer(ChangeStatements.Updates.BY_ADDRESS)::write);
    boolean lacksPlaceholders = false;
    for (PlaceholderValues.Selection selection : PlaceholderValues.Selection.values()) {
      if (refusal.isEmpty()) {
        return;
      }
      PlaceholderValues placeholders =
          new PlaceholderValues(catalog, table, changes, constraints, selection);
      List<PlaceholderValues.Outcome> outcomes =
          indexes.stream().map(placeholders::freeValues).toList();
      lacksPlaceholders = outcomes.contains(PlaceholderValues.Outcome.NO_PLACEHOLDER);
      if (outcomes.contains(PlaceholderValues.Outcome.MOVED)) {
        refusal = start.attempt(writer(ChangeStatements.Updates.BY_KEY)::write);
      }
    }
    if (refusal.isEmpty()) {
      return;
    } else if (!mayReinsert()) {
      throw lacksPlaceholders ? explain(refusal.get(), indexes) : refusal.get();
    }
    writer(ChangeStatements.Updates.REINSERTED).write();
  }

  private static LockstepException explain(LockstepException refusal, List<List<Column>> indexes) {
    return Errors.withDetail(
        refusal,
        "If rows swapped values of %s, the swap cannot be applied: the table's constraints allow no temporary value, and deleting and reinserting the rows would fire a trigger or a foreign key action. Make the unique constraint deferrable, or let the column be NULL."
            .formatted(
                Sql.list(
                    indexes.stream().flatMap(List::stream).distinct().toList(),
                    column -> '"' + column.name() + '"')));
  }

  private boolean mayReinsert() {
    return constraints.allowReinserting(updated());
  }

  private List<String> updated() {
    return Columns.names(changes.rules().updated());
  }

  private ChangeWriter writer(ChangeStatements.Updates updates) {
    return new ChangeWriter(catalog, table, changes, updates);
  }
}
