package dev.lockstep.plan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.pipeline.Lookback;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A source's cursor: one column, or the first of several that is not NULL.
 *
 * @param alias the table alias that qualifies its columns in SQL, if any
 */
public record Cursor(Dialect dialect, List<Column> columns, Kind kind, @Nullable String alias) {
  /** Refuses columns that cannot be a cursor. Text is read as ISO 8601 times. */
  public static Cursor of(Dialect dialect, List<Column> columns) {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    for (Column column : columns) {
      Kind kind = column.type().kind();
      if (!dialect.canBeCursor(column.type())) {
        throw Errors.refused(
            "The cursor column \"%s\" is of type %s. Choose %s number, a date or a timestamp.",
            column.name(), column.type(), kind.isFloat() ? "an exact" : "a");
      }
      kinds.add(kind.isNumber() ? Kind.DECIMAL : kind == Kind.TEXT ? Kind.TIMESTAMP : kind);
    }
    if (kinds.contains(Kind.DECIMAL) && kinds.size() > 1) {
      throw Errors.refused(
          "The cursor columns %s mix numbers and times. Choose only numbers or only times.",
          Columns.names(columns));
    }
    return new Cursor(dialect, columns, Collections.max(kinds), null);
  }

  /** Returns this cursor for the rows of an aliased relation. */
  public Cursor in(String relationAlias) {
    return new Cursor(dialect, columns, kind, relationAlias);
  }

  /** How many rows there are, and how many of them have no cursor value. */
  public record Population(long rows, long nulls) {
    /** For example, "NULL in 136 of 142 rows (96%)". */
    @Override
    public String toString() {
      return "NULL in %s of %s (%s%%)"
          .formatted(
              Words.number(nulls),
              Words.count(rows, "row"),
              Math.round(nulls * 100.0 / Math.max(1, rows)));
    }
  }

  public Population population(SourceEngine engine, String relation) {
    Row row =
        engine
            .query(
                "SELECT %s, %s FROM %s"
                    .formatted(
                        dialect.count("*"),
                        dialect.count("CASE WHEN " + isAbsent() + " THEN 1 END"),
                        dialect.aliased(relation, "source", columns)))
            .get(0);
    return new Population(row.number(0), row.number(1));
  }

  /**
   * Whether a constraint gives every row a cursor value. For text it cannot, because text that is
   * not a valid time counts as NULL.
   */
  public boolean isNeverNull() {
    return !mayBeZero()
        && columns.stream()
            .anyMatch(
                column -> column.is(Column.Trait.NOT_NULL) && column.type().kind() != Kind.TEXT);
  }

  public boolean mayBeZero() {
    return dialect.has(Feature.ZERO_DATES) && kind != Kind.DECIMAL;
  }

  /** Returns a SQL condition for the rows whose cursor is NULL or a zero date. */
  public String isAbsent() {
    return isAbsent(expression());
  }

  private String isAbsent(String value) {
    return mayBeZero()
        ? "(%1$s IS NULL OR %1$s < %2$s)"
            .formatted(
                value, literal(new CursorValue.Temporal(kind, CursorValue.Temporal.EARLIEST)))
        : value + " IS NULL";
  }

  /** Whether the columns are compared without conversion, so that an index can be used. */
  public boolean sortsAsStored() {
    return columns.stream().allMatch(column -> order(column).equals(reference(column)));
  }

  public String name() {
    return String.join(", ", Columns.names(columns));
  }

  public String expression() {
    return columns.size() == 1
        ? order(columns.get(0))
        : "COALESCE(" + Sql.list(columns, this::order) + ")";
  }

  public String literal(CursorValue value) {
    return dialect.cursorOrder(value, types());
  }

  /**
   * Returns the literal that replaces {@code :cursor} in a user's query, in the columns' stored
   * format.
   */
  public String bound(CursorValue value) {
    return dialect.cursorLiteral(value, types());
  }

  private List<ColumnType> types() {
    return columns.stream().map(Column::type).toList();
  }

  /**
   * Returns a SQL condition for the rows at or after a value, and for rows with no cursor. It tests
   * each column separately, so that their indexes can be used.
   */
  public String fromOrNull(CursorValue lower) {
    String condition = "1 = 1";
    for (int i = columns.size() - 1; i >= 0; i--) {
      Column column = columns.get(i);
      condition =
          "(%s >= %s OR (%s AND %s))"
              .formatted(
                  order(column),
                  dialect.cursorOrder(lower, List.of(column.type())),
                  isAbsent(order(column)),
                  condition);
    }
    return condition;
  }

  /** Like {@link #fromOrNull} without the rows that have no cursor, for one that is indexed. */
  public String from(CursorValue lower) {
    Column column = columns.get(0);
    return order(column) + " >= " + dialect.cursorOrder(lower, List.of(column.type()));
  }

  public boolean isIndexed(TableSchema schema) {
    return columns.size() == 1
        && sortsAsStored()
        && schema.indexed().contains(columns.get(0).name());
  }

  public Lookback lookback(Options options) {
    String defaultLookback = kind == Kind.DECIMAL ? "0" : kind == Kind.DATE ? "1d" : "1h";
    return Lookback.parse(options.text(Option.LOOKBACK).orElse(defaultLookback));
  }

  /**
   * Parses a value of {@link #expression} that an engine returned as text. Returns null for NULL
   * and for invalid values.
   */
  public @Nullable CursorValue value(@Nullable String text) {
    return text == null ? null : CursorValue.parse(text, kind).orElse(null);
  }

  private String order(Column column) {
    return dialect.cursorOrder(reference(column), column.type());
  }

  private String reference(Column column) {
    return alias == null ? dialect.quote(column) : dialect.of(alias, column);
  }
}
