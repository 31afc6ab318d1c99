package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Classifies an incremental batch with one scan of the table's key and time columns. A row whose
 * time has changed is replaced whole, so only the few others need a look at their other columns.
 *
 * @param table the stored rows, addressed by their key
 * @param copy the keys and times of those that have an incoming key
 */
public record NarrowSearch(
    MergeRules rules, MergeTarget table, MergeTarget copy, List<Column> times) {
  /** False if the engine would gain nothing, or the rules need other stored values. */
  public static boolean applies(Dialect dialect, MergeRules rules, TableSchema table) {
    return dialect.has(Feature.SPARSE_INDEX)
        && rules.hasUniqueKey()
        && rules.key().stream().allMatch(Equality::isPlain)
        && !rules.changeIndicators().isEmpty()
        && rules.updatesWholeRows(table)
        && !rules.keepsHistory()
        && rules.audit().isEmpty()
        && rules.toBackfill().isEmpty()
        && !rules.options().has(Option.UPDATE_WHEN)
        && !rules.options().has(Option.INCREMENTAL_PREDICATES);
  }

  /** Makes the copy, if this search {@link #applies}. The target may be the whole table. */
  static Optional<NarrowSearch> start(
      MergeEngine engine,
      MergeRules rules,
      MergeTarget target,
      Batch batch,
      @Nullable Column cursor) {
    Dialect dialect = engine.dialect();
    if (!applies(dialect, rules, target.schema())) {
      return Optional.empty();
    }
    List<Column> times = times(rules, cursor);
    List<Column> key = rules.key();
    List<Column> columns = Stream.concat(key.stream(), times.stream()).toList();
    String copy =
        engine.scratch(
            "_lockstep_times",
            "SELECT %s FROM %s AS target WHERE %s"
                .formatted(
                    Sql.list(columns, dialect::quote),
                    target.relation(),
                    new KeySet(engine, batch.keys(dialect, key), key).containsKeyOf("target")));
    RowAddress byKey = RowAddress.key(dialect, Columns.names(key));
    return Optional.of(
        new NarrowSearch(
            rules,
            new MergeTarget(target.relation(), target.schema(), byKey, target.tombstones()),
            new MergeTarget(copy, TableSchema.of(columns), byKey, target.tombstones()),
            times));
  }

  /** Of several times, the cursor is enough. */
  private static List<Column> times(MergeRules rules, @Nullable Column cursor) {
    List<Column> all = rules.changeIndicators();
    List<Column> fewer =
        all.stream()
            .filter(
                column ->
                    column.equals(rules.version())
                        || (cursor != null && column.name().equals(cursor.name())))
            .toList();
    return fewer.isEmpty() ? all : fewer;
  }

  /** Returns a query like {@link KeyedComparison#changedRows}. Stored keys must be unique. */
  String changedRows(Dialect dialect, Batch batch) {
    KeyedComparison byTimes = new KeyedComparison(dialect, rules, batch, copy);
    String hasSameTimes =
        dialect.isRowOf(Sql.each(rules.key(), dialect::quote), byTimes.keysAgreeingIn(times));
    return byTimes.rowsDifferingIn(times)
        + " UNION ALL "
        + new KeyedComparison(dialect, rules, batch, table).changedRows(hasSameTimes);
  }
}
