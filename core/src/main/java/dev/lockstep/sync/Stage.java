package dev.lockstep.sync;

import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Reading;
import dev.lockstep.pipeline.Option;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows that a run has read, where the destination's engine can compare them. */
public record Stage(String relation, long rows) {
  /** The scratch table of a run's first read. */
  public static final String NAME = "_lockstep_stage";

  /** From this many rows on, a copy would spill to disk and be slower to read than its original. */
  private static final long LARGE = 500_000;

  /** Reads what a sync is to merge. */
  public static Stage of(Job job, Plan plan, Window window) {
    Supplier<Stage> read = () -> of(job, plan, NAME, window.query(), window.expectedRows());

    return new SecondRead(job, window).complete(read.get(), read);
  }

  /** Reads the rows of a query that meet the conditions; {@code expected} is 0 if unknown. */
  public static Stage of(
      Job job, Plan plan, String name, SourceQuery query, long expected, String... conditions) {
    Engine engine = job.engine();
    job.report().progress("reading", 0, expected);
    Reading reading =
        query.reading(read -> job.report().progress("reading", read, expected), conditions);
    if (isSteady(job, plan)) {
      String view = "(" + reading.as(plan.staged(), engine.dialect()) + ")";
      long rows = engine.count("SELECT count(*) FROM " + view + " AS source");
      if (rows >= LARGE) {
        return new Stage(view, rows);
      }
    }
    String table = engine.scratch(name, plan.staged());
    long rows = engine.load(table, plan.staged(), reading);
    plan.source().origin().confirm().run();
    return new Stage(table, rows);
  }

  /** Whether each read gives the same rows, at little cost. A user's SQL may look at the clock. */
  private static boolean isSteady(Job job, Plan plan) {
    return plan.source().origin().isCheap()
        && job.source().engine().equals(job.engine())
        && Stream.of(Option.WHERE, Option.SCOPE, Option.DELETE_WHEN)
            .noneMatch(plan.rules().options()::has);
  }
}
