package dev.lockstep.plan;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.merge.convert.PartialRecords;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;

/**
 * Decides whether change records that omit fields need special handling, and fills those fields in
 * with {@link PartialRecords}.
 */
public final class PartialRecordSupport {
  private PartialRecordSupport() {}

  /**
   * Whether the stage needs {@link PartialRecords#ABSENT}: a record may update a row, stored or in
   * its own batch, and leaves out a field that the update would set.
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

  /**
   * Returns the destination name of a source column, or "" if a partial record cannot update it.
   */
  private static String patched(MergeRules rules, List<Column> copied, Column source) {
    int position = copied.indexOf(source);
    Column stored = position < 0 ? null : rules.columns().get(position);
    return stored != null && rules.updated().contains(stored) && !stored.equals(rules.version())
        ? stored.name()
        : "";
  }

  /**
   * Fills in the fields that the converted rows omit.
   *
   * @param engine the destination's engine, or a wrapper that records its statements
   * @param keepsTombstones whether the table's tombstones (its records of deleted keys) are still
   *     valid
   */
  public static ConvertedRows completed(
      TableContext context,
      MergeEngine engine,
      TableMapping mapping,
      ConvertedRows converted,
      boolean keepsTombstones) {
    if (!mapping.hasPartialRecords()) {
      return converted;
    }
    MergeRules rules = converted.rules();
    TableSchema schema = mapping.stored();
    MergeTarget target =
        schema == null || !mapping.missing().isEmpty() || !converted.widened().isEmpty()
            ? mapping.expectedTarget(context, rules, converted.widened())
            : context.target(
                context.table().rowsMatching(converted.allRows(), rules.key()), schema, rules);
    List<Column> flagged =
        mapping.source().schema().columns().stream()
            .filter(column -> column.is(Column.Trait.SOMETIMES_ABSENT))
            .toList();
    return new PartialRecords(
            engine,
            converted,
            Sql.each(flagged, column -> patched(rules, mapping.columns(), column)))
        .completed(keepsTombstones ? target : target.withoutTombstones());
  }
}
