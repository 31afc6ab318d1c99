package dev.lockstep.sync;

import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Reading;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.stream.Stream;

/** The rows that a run has read, where the destination's engine can compare them. */
public record Stage(String relation, long rows) {
  /** From this many rows on, a copy would spill to disk and be slower to read than its original. */
  private static final long LARGE = 500_000;

  /** Reads what a sync is to merge. */
  public static Stage of(Job job, Plan plan, Window window) {
    Stage stage = of(job, plan, "_lockstep_stage", window.query(), window.expectedRows());
    window.warnIfNothingRead(stage.rows);
    MergeRules rules = plan.rules();
    boolean deletesInScope =
        rules.options().has(Option.SCOPE)
            && rules.strategy().deletesAbsentRows()
            && !rules.changesOnly();
    return deletesInScope && rules.hasUniqueKey() && plan.stored() != null
        ? stage.withRowsThatLeftTheScope(job, window.query())
        : stage;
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

  /** A stored row that the scope's read lacks may only have moved, and is then updated. */
  private Stage withRowsThatLeftTheScope(Job job, SourceQuery query) {
    Engine engine = job.engine();
    Plan plan = query.plan();
    Fitting fitting = plan.fit(engine, relation);
    MergeRules rules = fitting.rules();
    String read = new KeySet(engine, fitting.everyRow(), rules.key()).holds("target");
    String absent =
        job.foreseenTarget(plan, rules, fitting.widened())
            .rows(
                engine.dialect(),
                rules,
                List.of(Sql.all(plan.scope(engine.dialect()).stored()), "NOT " + read));
    Stage found =
        new KeyLookup(job, query)
            .rowsOf(KeySet.of(engine, "_lockstep_sought", rules.key(), absent));
    engine.execute("INSERT INTO " + relation + " SELECT * FROM " + found.relation);
    return new Stage(relation, rows + found.rows);
  }
}
