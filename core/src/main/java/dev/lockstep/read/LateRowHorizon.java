package dev.lockstep.read;

import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.Lookback;
import dev.lockstep.plan.Cursor;
import dev.lockstep.state.CursorCounts;
import dev.lockstep.state.CursorCounts.OpenTransactions;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Kind;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lowest cursor value at which a row can still appear late, below the start of the next read.
 *
 * @param least that value; null if there is no limit
 * @param open the open transactions that it depends on, to be saved for the next run
 */
record LateRowHorizon(@Nullable CursorValue least, @Nullable OpenTransactions open) {
  /** How long a transaction is assumed to last in a source that cannot show the open ones. */
  private static final Lookback LONGEST_TRANSACTION = new Lookback.Span(Duration.ofDays(7));

  /** The clocks of the westernmost zone are this far behind UTC. */
  private static final Duration WESTERNMOST = Duration.ofHours(12);

  /**
   * Computes the horizon. Call it after querying the source's greatest cursor value, because only
   * then can a transaction that begins later have no earlier time.
   *
   * @param openEarlier the transactions that were open when the rows were read, if they have been
   *     read already
   * @param start where this run's read starts; null for the beginning
   * @param next where the next run's read starts
   */
  static LateRowHorizon of(
      Source source,
      Cursor cursor,
      List<String> openEarlier,
      @Nullable CursorValue start,
      CursorValue next,
      @Nullable CursorCounts saved) {
    if (cursor.kind() == Kind.DECIMAL) {
      // Numbers can be committed in any order, and an outlier looks like any other, so there is a
      // limit only if the source reports one.
      boolean ordered = source.engine().firstUncommitted(cursor.columns()).isPresent();
      return new LateRowHorizon(ordered ? next : null, null);
    }
    CursorValue ofNewRows = cursor.kind() == Kind.TIMESTAMPTZ ? next : inAnyZone(source, next);
    Optional<List<String>> ids =
        source
            .openTransactions()
            .map(
                now ->
                    Stream.concat(openEarlier.stream(), now.stream()).distinct().sorted().toList());
    OpenTransactions before = saved == null ? null : saved.open();
    if (ids.isEmpty()) {
      return new LateRowHorizon(next.minus(LONGEST_TRANSACTION), null);
    } else if (ids.get().isEmpty()) {
      return new LateRowHorizon(ofNewRows, null);
    }
    OpenTransactions open;
    if (before == null) {
      // These transactions began after the last run, so their rows cannot lie below the ranges that
      // it saved.
      String least = saved != null ? saved.ranges().get(0).start() : text(start);
      open = new OpenTransactions(ids.get(), least, ofNewRows.toString());
    } else if (Collections.disjoint(before.ids(), ids.get())) {
      open = new OpenTransactions(ids.get(), before.leastOfLater(), ofNewRows.toString());
    } else {
      open = before;
    }
    CursorValue least = cursor.value(open.least());
    return new LateRowHorizon(
        least == null || least.compareTo(ofNewRows) < 0 ? least : ofNewRows, open);
  }

  /**
   * A time without a zone may come from a clock in any zone. The greatest value may therefore be
   * ahead of some writers' clocks, but no clock is behind UTC-12.
   */
  private static CursorValue inAnyZone(Source source, CursorValue next) {
    LocalDateTime earliest =
        source.now().withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime().minus(WESTERNMOST);
    CursorValue present =
        new CursorValue.Temporal(next.kind(), earliest.truncatedTo(ChronoUnit.HOURS));
    return present.compareTo(next) < 0 ? present : next;
  }

  private static @Nullable String text(@Nullable CursorValue value) {
    return value == null ? null : value.toString();
  }
}
