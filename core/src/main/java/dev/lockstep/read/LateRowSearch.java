package dev.lockstep.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.Cursor;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Searches the ranges whose counts have changed for a late row. Usually a row has only left the
 * range, through an update or a delete, and reading the keys and cursors is enough to show that.
 *
 * @param start where the read starts if no row is late
 * @param now the source's current counts
 */
record LateRowSearch(
    TableContext context, TableMapping mapping, CursorValue start, RangeCounter.Result now) {
  private static final String STAGE = "_lockstep_late";

  /** Returns the earliest range that must be read in addition, if there is one. */
  Optional<CountedRange> firstLate(List<CountedRange> changed) {
    List<CountedRange> below =
        changed.stream()
            .filter(range -> range.start() == null || range.start().compareTo(start) < 0)
            .toList();
    if (mapping.rules().changesOnly()) {
      // The destination holds only each key's last change, so it cannot be compared. A range that
      // shrank is ignored, because old changes are often purged.
      return below.stream().filter(range -> growth(range) >= 0).findFirst();
    } else if (below.isEmpty() || !destinationHasCursor()) {
      return below.stream().findFirst();
    }
    TableMapping keys = mapping.project(mapping.keyAndCursor());
    List<CountedRange> unexplained = withoutUpdates(keys, below);
    Optional<CountedRange> late = firstNotStored(keys, unexplained);
    if (late.isPresent() || !mapping.key().isEmpty()) {
      return late;
    }
    // Without a key, a stored row that the source has deleted can hide a late row with the same
    // cursor. Comparing whole rows finds it. They also differ after an edit, so only ranges that
    // grew are compared.
    return firstNotStored(mapping, below.stream().filter(range -> growth(range) > 0).toList());
  }

  private long growth(CountedRange range) {
    return CountedRange.empty(range.start(), range.end()).plus(now.ranges()).rows() - range.rows();
  }

  private Cursor sourceCursor() {
    return requireNonNull(mapping.cursor());
  }

  /** Whether the destination has the cursor columns, in types that sort like the source's. */
  private boolean destinationHasCursor() {
    boolean number = sourceCursor().kind() == Kind.DECIMAL;
    return mapping.stored() != null
        && !context.engine().dialect().has(Feature.DISTRIBUTED)
        && mapping.storedCursor().size() == sourceCursor().columns().size()
        && mapping.storedCursor().stream()
            .map(column -> column.type().kind())
            .allMatch(
                kind ->
                    number ? kind.isExactNumber() : kind.isDateOrTimestamp() || kind == Kind.TEXT);
  }

  private Cursor storedCursor() {
    return Cursor.of(context.engine().dialect(), mapping.storedCursor());
  }

  /**
   * Returns the ranges whose change is not explained by updated rows. The destination still has
   * those rows' old cursors. If adding them back restores a range's count, no row can have entered
   * it.
   */
  private List<CountedRange> withoutUpdates(TableMapping keys, List<CountedRange> changed) {
    RangeCounter counter =
        new RangeCounter(context.engine(), storedCursor(), mapping.rules().key());
    if (!mapping.rules().hasUniqueKey()
        || !counter.hasChecksum()
        || !new RangeCounter(context.source().engine(), sourceCursor(), mapping.key()).hasChecksum()
        || mapping.key().containsAll(sourceCursor().columns())) {
      return changed;
    }
    ConvertedRows updated = read(keys, SourceQuery.of(context.source().engine(), keys, start));
    String stored =
        stored(
            updated,
            new KeySet(context.engine(), updated.allRows(), updated.rules().key())
                .containsKeyOf("target"));
    List<CountedRange> all = new ArrayList<>(now.ranges());
    all.addAll(
        counter
            .count(
                stored,
                now.ranges().stream()
                    .map(range -> CountedRange.empty(range.start(), range.end()))
                    .toList())
            .ranges());
    return changed.stream().filter(range -> !range.agreesWith(all)).toList();
  }

  /**
   * Returns a range that starts at the lowest cursor of any source row that the destination lacks.
   */
  private Optional<CountedRange> firstNotStored(TableMapping keys, List<CountedRange> ranges) {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    MergeEngine engine = context.engine();
    Dialect dialect = engine.dialect();
    ConvertedRows read =
        read(
            keys,
            SourceQuery.of(context.source().engine(), keys, ranges.get(0).start()),
            Sql.any(Sql.each(ranges, range -> range.condition(sourceCursor()))));
    List<Column> columns = read.rules().columns();
    String least =
        engine
            .query(
                """
                SELECT %s FROM (
                  SELECT min(%s) AS _lockstep_cursor FROM (
                    SELECT 1 AS _lockstep_side, %3$s FROM %4$s AS _lockstep_rows
                    UNION ALL SELECT -1, %3$s FROM %5$s AS _lockstep_rows) AS _lockstep_rows
                  GROUP BY %6$s HAVING sum(_lockstep_side) > 0) AS late"""
                    .formatted(
                        dialect.asText("min(_lockstep_cursor)"),
                        storedCursor().expression(),
                        Sql.list(columns, dialect::quote),
                        read.allRows(),
                        stored(
                            read,
                            Sql.any(
                                Sql.each(
                                    ranges,
                                    range -> range.condition(storedCursor().in("target"))))),
                        new Equality(dialect).partition("_lockstep_rows", columns)))
            .get(0)
            .textOrNull(0);
    return Optional.ofNullable(least)
        .map(sourceCursor()::value)
        .filter(first -> first.compareTo(start) < 0)
        .map(first -> CountedRange.empty(first, start));
  }

  private ConvertedRows read(TableMapping keys, SourceQuery query, String... conditions) {
    return keys.convert(
        context.engine(), Stage.of(context, keys, STAGE, query, 0, conditions).relation());
  }

  private String stored(ConvertedRows converted, String condition) {
    MergeRules rules = converted.rules();
    return mapping
        .expectedTarget(context, rules, converted.widened())
        .rows(context.engine().dialect(), rules, List.of(condition));
  }
}
