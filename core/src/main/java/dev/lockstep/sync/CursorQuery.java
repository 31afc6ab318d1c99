package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Engine;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.regex.Pattern;

/**
 * A complete read sets a query's {@code :cursor} to NULL, and {@code at >= NULL} is true of no row.
 * This class keeps such a read from being taken for the whole source.
 */
public final class CursorQuery {
  /** The usual ways to allow for NULL. They spare the query from being tried out. */
  private static final Pattern ALLOWS_FOR_NULL =
      Pattern.compile(
          "(?i):cursor(\\s*::\\s*\\w+|\\s+as\\s+\\w+)?[\\s)]*is\\s+(not\\s+)?null"
              + "|(coalesce|ifnull|isnull|nvl|greatest)[\\s(]+(cast[\\s(]+)?:cursor");

  /** Every engine can compare its dates and times with this one. */
  private static final LocalDateTime LONG_AGO = LocalDateTime.of(1900, 1, 1, 0, 0);

  private CursorQuery() {}

  /** All of a table's query. If it cannot take NULL, it starts at {@code initial_value}. */
  static SourceTable whole(TableContext context, Options options) {
    SourceTable table = context.source().query(SourceQuery.bind(options, "NULL"));
    if (!mayIgnoreNull(options) || !options.has(Option.INITIAL_VALUE)) {
      return table;
    }
    Cursor cursor =
        Cursor.of(
            context.source().engine().dialect(),
            Columns.named(table.schema().columns(), options.list(Option.CURSOR), Option.CURSOR));
    CursorValue initial =
        CursorValue.require(
            options.text(Option.INITIAL_VALUE).orElseThrow(), cursor.kind(), "initial_value");
    return context.source().query(SourceQuery.bind(options, cursor.bound(initial)));
  }

  /** Refuses a query that gives fewer rows on a complete read than from an early cursor. */
  public static void refuseIfIncomplete(Engine source, TableMapping mapping) {
    Options options = mapping.rules().options();
    if (mapping.cursor() == null || !mayIgnoreNull(options) || options.has(Option.INITIAL_VALUE)) {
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

  private static boolean mayIgnoreNull(Options options) {
    return SourceQuery.usesCursorPlaceholder(options)
        && !ALLOWS_FOR_NULL.matcher(options.text(Option.QUERY).orElseThrow()).find();
  }
}
