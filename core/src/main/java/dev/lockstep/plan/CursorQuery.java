package dev.lockstep.plan;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Columns;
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

  private static final String PLACEHOLDER = ":cursor";

  private CursorQuery() {}

  /** All of a table's query. If it cannot take NULL, it starts at {@code initial_value}. */
  static SourceTable whole(TableContext context, Options options) {
    SourceTable table = context.source().query(bind(options, "NULL"));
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
    return context.source().query(bind(options, cursor.bound(initial)));
  }

  public static boolean mayIgnoreNull(Options options) {
    return usesPlaceholder(options)
        && !ALLOWS_FOR_NULL.matcher(options.text(Option.QUERY).orElseThrow()).find();
  }

  public static boolean usesPlaceholder(Options options) {
    return options.text(Option.QUERY).filter(sql -> UserSql.uses(sql, PLACEHOLDER)).isPresent();
  }

  /** The table's query with a value in place of the placeholder. */
  public static String bind(Options options, String value) {
    return UserSql.replace(options.sql(Option.QUERY).orElseThrow(), PLACEHOLDER, value);
  }
}
