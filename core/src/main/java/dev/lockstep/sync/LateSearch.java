package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Looks for a late row in the ranges whose counts have changed. Mostly a row has only left such a
 * range, by an update or a delete. Only keys and cursors are read to tell.
 *
 * @param start where the read starts if no row is late
 * @param now the source's counts
 */
record LateSearch(Job job, Plan plan, CursorValue start, RangeCounter.Result now) {
  private static final String STAGE = "_lockstep_late";

  /** What the read must cover besides, if anything. */
  Optional<CursorRange> firstLate(List<CursorRange> changed) {
    List<CursorRange> below =
        changed.stream()
            .filter(range -> range.start() == null || range.start().compareTo(start) < 0)
            .toList();
    if (plan.rules().changesOnly()) {
      // The destination has only each key's last change, and old changes are often purged.
      return below.stream().filter(range -> growth(range) >= 0).findFirst();
    } else if (below.isEmpty() || !destinationHasCursor()) {
      return below.stream().findFirst();
    }
    Plan keys = plan.only(plan.keyAndCursor());
    List<CursorRange> unexplained = withoutUpdates(keys, below);
    Optional<CursorRange> late = firstNotStored(keys, unexplained);
    if (late.isPresent() || !plan.key().isEmpty()) {
      return late;
    }
    // Without a key, a stored row that the source has deleted can pass for a late row with the same
    // cursor. Whole rows tell them apart, but they also differ after an edit, which is no late row.
    return firstNotStored(plan, below.stream().filter(range -> growth(range) > 0).toList());
  }

  private long growth(CursorRange range) {
    return CursorRange.empty(range.start(), range.end()).plus(now.ranges()).rows() - range.rows();
  }

  private Cursor sourceCursor() {
    return requireNonNull(plan.cursor());
  }

  /** Whether it holds the cursor in columns that sort as the source's do. */
  private boolean destinationHasCursor() {
    boolean number = sourceCursor().kind() == Kind.DECIMAL;
    return plan.stored() != null
        && !job.engine().isDistributed()
        && plan.storedCursor().size() == sourceCursor().columns().size()
        && plan.storedCursor().stream()
            .map(column -> column.type().kind())
            .allMatch(kind -> number ? kind.isExactNumber() : kind.isMoment() || kind == Kind.TEXT);
  }

  private Cursor storedCursor() {
    return Cursor.of(job.engine().dialect(), plan.storedCursor());
  }

  /**
   * The ranges whose change the updated rows do not explain. The destination still has those rows'
   * old cursors. If adding them back restores a range's count, no row can have come into it.
   */
  private List<CursorRange> withoutUpdates(Plan keys, List<CursorRange> changed) {
    RangeCounter counter = new RangeCounter(job.engine(), storedCursor(), plan.rules().key());
    if (!plan.rules().hasUniqueKey()
        || !counter.hasChecksum()
        || !new RangeCounter(job.source().engine(), sourceCursor(), plan.key()).hasChecksum()
        || plan.key().containsAll(sourceCursor().columns())) {
      return changed;
    }
    Fitting updated = read(keys, SourceQuery.of(job.source().engine(), keys, start));
    String stored =
        stored(
            updated,
            new KeySet(job.engine(), updated.everyRow(), updated.rules().key()).holds("target"));
    List<CursorRange> all = new ArrayList<>(now.ranges());
    all.addAll(
        counter
            .count(
                stored,
                now.ranges().stream()
                    .map(range -> CursorRange.empty(range.start(), range.end()))
                    .toList())
            .ranges());
    return changed.stream().filter(range -> !range.agreesWith(all)).toList();
  }

  /** From the least cursor at which the source has a row that the destination lacks. */
  private Optional<CursorRange> firstNotStored(Plan keys, List<CursorRange> ranges) {
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    Engine engine = job.engine();
    Dialect dialect = engine.dialect();
    Fitting read =
        read(
            keys,
            SourceQuery.of(job.source().engine(), keys, ranges.get(0).start()),
            Sql.any(Sql.each(ranges, range -> range.condition(sourceCursor()))));
    List<Column> columns = read.rules().columns();
    String least =
        engine
            .query(
                """
                SELECT %s FROM (
                  SELECT min(%s) AS _lockstep_cursor FROM (
                    SELECT 1 AS _lockstep_side, %3$s FROM %4$s AS source
                    UNION ALL SELECT -1, %3$s FROM %5$s AS target) AS both_sides
                  GROUP BY %6$s HAVING sum(_lockstep_side) > 0) AS late"""
                    .formatted(
                        dialect.asText("min(_lockstep_cursor)"),
                        storedCursor().expression(),
                        Sql.list(columns, dialect::quote),
                        read.everyRow(),
                        stored(
                            read,
                            Sql.any(Sql.each(ranges, range -> range.condition(storedCursor())))),
                        new Equality(dialect).partition("both_sides", columns)))
            .get(0)
            .textOrNull(0);
    return Optional.ofNullable(least)
        .map(sourceCursor()::value)
        .filter(first -> first.compareTo(start) < 0)
        .map(first -> CursorRange.empty(first, start));
  }

  private Fitting read(Plan keys, SourceQuery query, String... conditions) {
    return keys.fit(job.engine(), Stage.of(job, keys, STAGE, query, 0, conditions).relation());
  }

  private String stored(Fitting fitting, String condition) {
    MergeRules rules = fitting.rules();
    return job.foreseenTarget(plan, rules, fitting.widened())
        .rows(job.engine().dialect(), rules, List.of(condition));
  }
}
