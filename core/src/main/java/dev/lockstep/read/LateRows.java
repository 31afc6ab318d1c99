package dev.lockstep.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.plan.Cursor;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorCounts;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that appeared below the saved cursor: those of a transaction that committed late,
 * of a sequence that ran out of order, or all new ones after a stray high value.
 *
 * <p>Before each read, the source's rows are counted by ranges of the cursor, as far down as {@link
 * LateRowHorizon} says that a row can appear. The counts are saved with the cursor. If the next run
 * counts differently, it searches the changed ranges, and starts its read at the first late row.
 *
 * @param start where this run's read must start; null for the beginning
 * @param counts what to save with the cursor; null if no row can appear below it
 */
record LateRows(@Nullable CursorValue start, @Nullable CursorCounts counts) {
  /**
   * Counts the rows by range, and searches the ranges that have changed.
   *
   * @param read this run's read, which starts at the saved cursor minus the lookback
   * @param next where the next run's read will start
   * @param saved the last run's counts, if they are still valid
   */
  static LateRows find(
      TableContext context,
      SourceQuery read,
      CursorValue next,
      LateRowHorizon horizon,
      @Nullable CursorCounts saved) {
    TableMapping mapping = read.mapping();
    Cursor cursor = requireNonNull(mapping.cursor());
    CursorValue start = read.lower();
    CountedRange watched =
        CountedRange.empty(
            CursorRange.later(horizon.least(), CursorRange.start(mapping, null)), next);
    boolean watches = watched.start() == null || watched.start().compareTo(next) < 0;
    List<CountedRange> before =
        saved == null || start == null ? List.of() : ranges(cursor, saved, start);
    if (before.isEmpty() && !watches) {
      return new LateRows(start, null);
    }

    RangeCounter counter = new RangeCounter(read.engine(), cursor, mapping.key());
    RangeCounter.Result now =
        count(counter, read, cover(before, watches ? List.of(watched) : List.of(), start));
    List<CountedRange> changed =
        before.stream().filter(range -> !range.agreesWith(now.ranges())).toList();
    List<CountedRange> toSearch =
        counter.hasChecksum() || mapping.rules().changesOnly() ? changed : before;

    CursorValue first = start;
    if (start != null && !toSearch.isEmpty()) {
      Optional<CountedRange> late =
          new LateRowSearch(context, mapping, start, now).firstLate(toSearch);
      first = late.isPresent() ? late.get().start() : start;
    }
    boolean isAsBefore =
        saved != null
            && changed.isEmpty()
            && saved.end().equals(next.toString())
            && Objects.equals(saved.open(), horizon.open());
    if (isAsBefore || !watches) {
      // Keep the saved counts if nothing changed, since in Iceberg or Delta a new state is a new
      // table version.
      return new LateRows(first, isAsBefore ? saved : null);
    }
    return new LateRows(first, counts(CountedRanges.toSave(now, watched), horizon));
  }

  /**
   * Counts the ranges from the read's start on with the read's own query. That may use a
   * materialized copy, and rows that it lacks must not be counted.
   */
  private static RangeCounter.Result count(
      RangeCounter counter, SourceQuery read, List<CountedRange> ranges) {
    CursorValue start = read.lower();
    int below =
        start == null
            ? 0
            : (int) ranges.stream().filter(range -> range.end().compareTo(start) <= 0).count();
    SourceQuery older = SourceQuery.of(read.engine(), read.mapping(), ranges.get(0).start());
    String list = Sql.list(read.mapping().keyAndCursor(), read.engine().dialect()::quote);
    return counter
        .count("(" + older.select(list) + ")", ranges.subList(0, below))
        .then(counter.count("(" + read.select(list) + ")", ranges.subList(below, ranges.size())));
  }

  /** Returns ranges that cover both lists, split at all of their bounds and at the read's start. */
  private static List<CountedRange> cover(
      List<CountedRange> before, List<CountedRange> watched, @Nullable CursorValue start) {
    List<CountedRange> all = new ArrayList<>(before);
    all.addAll(watched);
    List<CursorValue> bounds = CountedRanges.finerEnds(all);
    all.stream().map(CountedRange::start).filter(Objects::nonNull).forEach(bounds::add);
    Optional.ofNullable(start).ifPresent(bounds::add);
    boolean fromBeginning = all.stream().anyMatch(range -> range.start() == null);
    return CountedRanges.cut(fromBeginning ? null : Collections.min(bounds), bounds);
  }

  /**
   * Restores the saved ranges. If the lookback was shortened, the gap up to the new start is added
   * as an empty range.
   */
  private static List<CountedRange> ranges(Cursor cursor, CursorCounts saved, CursorValue start) {
    List<CountedRange> ranges = new ArrayList<>();
    CursorValue counted = requireNonNull(cursor.value(saved.end()));
    ranges.addAll(CountedRanges.cut(counted, List.of(start)));
    CursorValue end = counted;
    for (int i = saved.ranges().size() - 1; i >= 0 && end != null; i--) {
      CursorCounts.Range range = saved.ranges().get(i);
      ranges.add(
          0, new CountedRange(cursor.value(range.start()), end, range.rows(), range.checksum()));
      end = cursor.value(range.start());
    }
    return ranges;
  }

  private static CursorCounts counts(List<CountedRange> ranges, LateRowHorizon horizon) {
    return new CursorCounts(
        ranges.stream()
            .map(
                range ->
                    new CursorCounts.Range(
                        Objects.toString(range.start(), null), range.rows(), range.checksum()))
            .toList(),
        ranges.get(ranges.size() - 1).end().toString(),
        horizon.open());
  }
}
