package dev.lockstep.sync;

import dev.lockstep.connector.Engine;
import dev.lockstep.pipeline.Lookback;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CursorCounts;
import dev.lockstep.state.CursorValue;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows that a run reads, and the cursor that it saves once they are committed. */
public final class Window {
  /** Where a read starts. */
  enum Reach {
    SINCE_CURSOR,
    /** At the initial value, or the beginning. */
    EVERYTHING,
    /** Whatever is in scope; the saved cursor stays. */
    SCOPE
  }

  private final Plan plan;
  private final SourceQuery query;
  private final CursorSurvey survey;
  private final @Nullable CursorValue next;
  private final @Nullable CursorCounts counts;

  private Window(
      Plan plan,
      SourceQuery query,
      CursorSurvey survey,
      @Nullable CursorValue next,
      @Nullable CursorCounts counts) {
    this.plan = plan;
    this.query = query;
    this.survey = survey;
    this.next = next;
    this.counts = counts;
  }

  /**
   * Looks at the source's cursor, before any row is read.
   *
   * @param last what the last run saved, as far as it is still good
   */
  static Window of(Job job, Plan plan, NextRead last, Reach reach) {
    String savedText = last.cursor();
    Engine engine = job.source().engine();
    Cursor cursor = plan.cursor();
    if (reach == Reach.SCOPE) {
      SourceQuery.of(engine, plan, null).refuseKeysRepeatedBeyond();
    }
    if (cursor == null || reach == Reach.SCOPE) {
      FineKeys.refuseLookalikes(SourceQuery.of(engine, plan, null));
    }
    if (cursor == null) {
      return new Window(plan, SourceQuery.of(engine, plan, null), CursorSurvey.NONE, null, null);
    }
    CursorValue saved = saved(cursor, savedText);
    if (reach == Reach.SCOPE) {
      return new Window(
          plan, SourceQuery.of(engine, plan, null), CursorSurvey.NONE, saved, last.counts());
    }
    Options options = plan.rules().options();
    Lookback lookback = cursor.lookback(options);
    CursorValue lower = start(plan, reach == Reach.SINCE_CURSOR ? savedText : null);
    SourceQuery query = SourceQuery.of(engine, plan, lower);
    if (saved != null && reach == Reach.SINCE_CURSOR) {
      query.refuseKeysRepeatedBeyond();
    }
    FineKeys.refuseLookalikes(query);
    boolean readsNow = options.has(Option.QUERY) && engine.equals(job.engine());
    List<String> open = readsNow ? job.source().openTransactions().orElse(List.of()) : List.of();
    if (readsNow) {
      query = query.materialized();
    }
    CursorSurvey survey = CursorSurvey.take(job.source(), query, cursor);
    survey.warn(cursor, job.report());
    CursorValue next = survey.newest();
    if (next != null) {
      // Refuses a lookback of the wrong sort now, not on the second run.
      next.minus(lookback);
    }
    if (plan.rules().changesOnly() || SourceQuery.boundsItself(options)) {
      next = later(next, saved);
    } else if (next == null && saved != null) {
      next = behind(job, plan, cursor, saved);
    }
    CursorValue nextStart = next == null ? null : start(plan, next.toString());
    // A ledger, not the cursor, says which of its files are new.
    if (nextStart == null || (plan.rules().changesOnly() && job.spec().source().isFiles())) {
      return new Window(plan, query, survey, next, null);
    }
    CursorCounts counted = reach == Reach.SINCE_CURSOR ? last.counts() : null;
    LateLimit limit = LateLimit.of(job.source(), cursor, open, lower, nextStart, counted);
    LateRows late = LateRows.find(job, query, nextStart, limit, counted);
    if (!Objects.equals(late.start(), lower)) {
      query = SourceQuery.of(engine, plan, late.start());
      query.refuseKeysRepeatedBeyond();
      FineKeys.refuseLookalikes(query);
    }
    return new Window(plan, query, survey, next, late.counts());
  }

  /** Where a read starts, given the saved cursor if that is still good; null for the beginning. */
  public static @Nullable CursorValue start(Plan plan, @Nullable String savedText) {
    Cursor cursor = plan.cursor();
    if (cursor == null) {
      return null;
    }
    Options options = plan.rules().options();
    CursorValue initial =
        options
            .text(Option.INITIAL_VALUE)
            .map(text -> CursorValue.require(text, cursor.kind(), "initial_value"))
            .orElse(null);
    CursorValue saved = saved(cursor, savedText);
    // Rows of one microsecond look alike in the destination, so all of them are read or none.
    return saved == null
        ? initial
        : later(initial, saved.minus(cursor.lookback(options)).inMicroseconds());
  }

  private static @Nullable CursorValue saved(Cursor cursor, @Nullable String text) {
    return text == null
        ? null
        : CursorValue.require(text, cursor.kind(), "The saved cursor (see state set)");
  }

  /**
   * The source has nothing near the saved cursor; going back keeps later rows from being missed.
   */
  private static CursorValue behind(Job job, Plan plan, Cursor cursor, CursorValue saved) {
    SourceQuery all = SourceQuery.of(job.source().engine(), plan, null);
    CursorValue newest = CursorSurvey.take(job.source(), all, cursor).newest();
    if (newest == null || newest.compareTo(saved) >= 0) {
      return saved;
    }
    job.report()
        .warn(
            "The source's greatest cursor, %s, is behind the saved %s, which goes back to it. If the source was restored from a copy, run with --full-refresh."
                .formatted(newest, saved));
    return newest;
  }

  static @Nullable CursorValue later(@Nullable CursorValue a, @Nullable CursorValue b) {
    return a == null || (b != null && b.compareTo(a) > 0) ? b : a;
  }

  public SourceQuery query() {
    return query;
  }

  /** The greatest cursor that the source had when the read began. */
  @Nullable CursorValue newest() {
    return survey.newest();
  }

  public @Nullable String nextCursor() {
    return next == null ? null : next.toString();
  }

  NextRead nextRead() {
    return new NextRead(nextCursor(), counts);
  }

  boolean isComplete() {
    return query.isUnbounded();
  }

  /** 0 if unknown. */
  long expectedRows() {
    return survey.rows() > 0 || !isComplete()
        ? survey.rows()
        : plan.source().schema().estimatedRows();
  }
}
