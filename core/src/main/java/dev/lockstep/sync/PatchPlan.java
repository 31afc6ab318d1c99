package dev.lockstep.sync;

import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Patches;
import dev.lockstep.merge.Target;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;

/**
 * Decides when the fields that change records leave out matter, and has {@link Patches} fill them.
 */
public final class PatchPlan {
  private PatchPlan() {}

  /**
   * Whether the stage needs {@link Patches#ABSENT}: a record may update a row, stored or in its own
   * batch, and leaves out a field that the update would set.
   *
   * @param copied the source's columns, in the order of the rules' columns
   */
  static boolean isNeeded(MergeRules rules, List<Column> copied, boolean hasStoredRows) {
    return rules.hasUniqueKey()
        && rules.strategy() != Strategy.APPEND
        && (hasStoredRows || rules.version() != null)
        && copied.stream()
            .anyMatch(
                column ->
                    column.is(Column.Trait.SOMETIMES_ABSENT)
                        && !patched(rules, copied, column).isEmpty());
  }

  /** The stored name of a source's column; empty unless a record can patch it. */
  private static String patched(MergeRules rules, List<Column> copied, Column source) {
    int position = copied.indexOf(source);
    Column stored = position < 0 ? null : rules.columns().get(position);
    return stored != null && rules.updated().contains(stored) && !stored.equals(rules.version())
        ? stored.name()
        : "";
  }

  /**
   * The fitted rows as whole ones.
   *
   * @param engine the destination's, or one that watches it
   * @param keepsTombstones whether the deletes that the table remembers still count
   */
  public static Fitting completed(
      Job job, Engine engine, Plan plan, Fitting fitting, boolean keepsTombstones) {
    if (!plan.hasPatches()) {
      return fitting;
    }
    MergeRules rules = fitting.rules();
    TableSchema schema = plan.stored();
    Target target =
        schema == null || !plan.missing().isEmpty() || !fitting.widened().isEmpty()
            ? job.foreseenTarget(plan, rules, fitting.widened())
            : job.target(job.table().rowsLike(fitting.everyRow(), rules.key()), schema, rules);
    List<Column> flagged =
        plan.source().schema().columns().stream()
            .filter(column -> column.is(Column.Trait.SOMETIMES_ABSENT))
            .toList();
    return new Patches(
            engine, fitting, Sql.each(flagged, column -> patched(rules, plan.columns(), column)))
        .completed(keepsTombstones ? target : target.withoutTombstones());
  }
}
