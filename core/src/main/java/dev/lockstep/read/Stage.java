package dev.lockstep.read;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The rows that a run has read, held where the destination's engine can query them. */
public record Stage(String relation, long rows) {
  /** The scratch table of a run's first read. */
  public static final String NAME = "_lockstep_stage";

  /** From this many rows on, a copy would spill to disk and be slower to read than its original. */
  private static final long LARGE = 500_000;

  /** Reads what a sync is to merge. */
  public static Stage of(TableContext context, TableMapping mapping, CursorRange range) {
    Supplier<Stage> read = () -> of(context, mapping, NAME, range.query(), range.expectedRows());

    return new DeleteConfirmation(context, range).complete(read.get(), read);
  }

  /** Reads the rows of a query that meet the conditions; {@code expected} is 0 if unknown. */
  public static Stage of(
      TableContext context,
      TableMapping mapping,
      String name,
      SourceQuery query,
      long expected,
      String... conditions) {
    MergeEngine engine = context.engine();
    context.recorder().progress("reading", 0, expected);
    ReadRequest request =
        query.readRequest(
            read -> context.recorder().progress("reading", read, expected), conditions);
    if (isRepeatable(context, mapping)) {
      String view = "(" + request.as(mapping.staged(), engine.dialect()) + ")";
      long rows = engine.count("SELECT count(*) FROM " + view + " AS source");
      if (rows >= LARGE) {
        return new Stage(view, rows);
      }
    }
    String table = engine.scratch(name, mapping.staged());
    long rows = engine.load(table, mapping.staged(), request);
    mapping.source().files().confirm().run();
    return new Stage(table, rows);
  }

  /**
   * Whether reading again is cheap and returns the same rows. A user's condition may depend on the
   * current time.
   */
  private static boolean isRepeatable(TableContext context, TableMapping mapping) {
    return mapping.source().files().isCheap()
        && context.source().engine().equals(context.engine())
        && Stream.of(Option.WHERE, Option.SCOPE, Option.DELETE_WHEN)
            .noneMatch(mapping.rules().options()::has);
  }
}
