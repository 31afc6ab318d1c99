package dev.lockstep.write;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Commit;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.OnSchemaChange;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.TableFingerprints;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.plan.TableTypeHints;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The column changes of one sync. Columns are added and widened before the merge, so that a
 * database holds no exclusive lock during it. They are dropped only after the merge has succeeded.
 */
public record SchemaChange(TableMapping mapping, DestinationStatus status, List<Column> widened) {

  public boolean isEmpty() {
    return mapping.missing().isEmpty() && widened.isEmpty() && mapping.columnsToDrop().isEmpty();
  }

  /**
   * Throws if {@code on_schema_change} forbids the change, or if it would drop a primary key
   * column.
   */
  public void validate() {
    List<String> changes = new ArrayList<>();
    mapping
        .missing()
        .forEach(column -> changes.add("it has the new column \"" + column.name() + "\""));
    widened.forEach(
        column -> changes.add("\"" + column.name() + "\" needs the type " + column.type()));
    mapping.removedFromSource().stream()
        .filter(column -> status.state().columns().contains(column.name()))
        .forEach(column -> changes.add("it lacks \"" + column.name() + "\""));
    if (!changes.isEmpty() && mapping.rules().options().onSchemaChange() == OnSchemaChange.FAIL) {
      throw Errors.refused(
          "The source has changed, and on_schema_change is fail: %s. Alter the table yourself, or run once with --on-schema-change append_new_columns.",
          String.join("; ", changes));
    }
    for (Column column : mapping.columnsToDrop()) {
      if (requireNonNull(mapping.stored()).primaryKey().contains(column.name())) {
        throw Errors.refused(
            "The source lacks \"%s\", which cannot be dropped from the table's primary key. Load into a new table.",
            column.name());
      }
    }
  }

  /**
   * Adds and widens columns. The state saved with them shows which columns still need a backfill.
   */
  void applyBeforeMerge(TableContext context, MergeRules converted, ChecksumUpdate checksum) {
    validate();
    if (isEmpty()) {
      return;
    }
    DestinationTable table = context.table();
    table.changeSchema(
        () -> {
          mapping.missing().forEach(table::addColumn);
          checksum.widen(widened, () -> widened.forEach(table::widenColumn));
          if (table.changesSchemaWithRows()) {
            mapping.columnsToDrop().forEach(table::dropColumn);
          }
          TableState state =
              status
                  .state()
                  .withColumns(filledBefore())
                  .withChecksum(checksum.afterSchemaChange())
                  .withInferred(TableTypeHints.inferredAfter(status, inferredOfNewColumns()));
          // A wider type may format the sample row's values differently, so take a new fingerprint.
          boolean needsFingerprint = !widened.isEmpty() && status.matchesState();
          return Commit.of(
              needsFingerprint
                  ? state.withFingerprint(
                      new TableFingerprints(context.engine(), table)
                          .anyRow(mapping.sampleColumns(converted).of(status)))
                  : state);
        });
    mapping
        .missing()
        .forEach(
            column ->
                context
                    .recorder()
                    .warn("Added the column \"%s\" (%s).".formatted(column.name(), column.type())));
    widened.forEach(
        column ->
            context
                .recorder()
                .warn("Widened the column \"%s\" to %s.".formatted(column.name(), column.type())));
  }

  /**
   * An added column stays even if the merge fails, so what was inferred about it must be saved now.
   */
  private Map<String, List<String>> inferredOfNewColumns() {
    Map<String, List<String>> inferred = new HashMap<>(mapping.source().inferred());
    inferred.keySet().removeIf(name -> Columns.find(mapping.missing(), name).isEmpty());
    return inferred;
  }

  /**
   * Drops columns after the merge's commit. That commit's state still lists them, in case the run
   * dies before this step.
   */
  void applyAfterMerge(TableContext context, TableState committed) {
    DestinationTable table = context.table();
    if (!mapping.columnsToDrop().isEmpty() && !table.changesSchemaWithRows()) {
      table.changeSchema(
          () -> {
            mapping.columnsToDrop().forEach(table::dropColumn);
            return Commit.of(
                committed.withoutFormerColumns(Columns.names(mapping.columnsToDrop())));
          });
    }
    mapping
        .columnsToDrop()
        .forEach(
            column ->
                context
                    .recorder()
                    .warn(
                        "Dropped the column \"%s\", which the source no longer has."
                            .formatted(column.name())));
  }

  /** Returns the columns that need no backfill, as of before the merge. */
  List<String> filledBefore() {
    MergeRules rules = mapping.rules();
    Set<String> filled = new LinkedHashSet<>(status.state().columns());
    filled.addAll(Columns.names(rules.columns()));
    Columns.names(rules.toBackfill()).forEach(filled::remove);

    return List.copyOf(filled);
  }

  /** The columns that came from the source once, and stay in the table without being written. */
  List<String> formerColumns(DestinationTable table) {
    List<Column> kept =
        Columns.without(
            Columns.without(status.storedColumns(), Columns.names(mapping.rules().columns())),
            table.changesSchemaWithRows() ? Columns.names(mapping.columnsToDrop()) : List.of());
    return Columns.names(kept).stream().filter(status.state()::wrote).toList();
  }
}
