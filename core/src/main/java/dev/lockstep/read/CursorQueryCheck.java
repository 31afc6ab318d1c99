package dev.lockstep.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.SourceEngine;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.plan.CursorQuery;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;

/** Tests whether a query that uses {@code :cursor} still gives all its rows when that is NULL. */
public final class CursorQueryCheck {
  /** Every engine can compare its dates and times with this one. */
  private static final LocalDateTime LONG_AGO = LocalDateTime.of(1900, 1, 1, 0, 0);

  private CursorQueryCheck() {}

  /** Throws if the query returns fewer rows with a NULL cursor than with a very early one. */
  public static void refuseIfIncomplete(SourceEngine source, TableMapping mapping) {
    Options options = mapping.rules().options();
    if (mapping.cursor() == null
        || !CursorQuery.mayIgnoreNull(options)
        || options.has(Option.INITIAL_VALUE)) {
      return;
    }
    Kind kind = requireNonNull(mapping.cursor()).kind();
    CursorValue early =
        kind == Kind.DECIMAL
            ? new CursorValue.Numeric(BigDecimal.ZERO)
            : new CursorValue.Temporal(kind, LONG_AGO);
    String count = source.dialect().count("*");
    String complete = SourceQuery.of(source, mapping, null).select(count);
    // The complete read is counted before and after, so that writes in between do not matter.
    long before = source.count(complete);
    long fromEarly = source.count(SourceQuery.of(source, mapping, early).select(count));
    if (fromEarly > before && fromEarly > source.count(complete)) {
      throw Errors.refused(
          "The query leaves out rows when :cursor is NULL, as it is on a first load and in a check. Write its filter as (:cursor IS NULL OR column >= :cursor), or set initial_value.");
    }
  }
}
