package dev.lockstep.connector;

import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/**
 * Rows yet to be read.
 *
 * @param query a SELECT whose columns are named as {@link #alias} says
 * @param columns those columns as the source knows them
 * @param progress told now and then how many rows have been read so far
 */
public record Reading(
    RowReader engine,
    String query,
    List<Column> columns,
    LongConsumer progress,
    Screening screening,
    Division division) {

  public Reading(
      RowReader engine,
      String query,
      List<Column> columns,
      LongConsumer progress,
      Screening screening) {
    this(engine, query, columns, progress, screening, Division.NONE);
  }

  public Reading(RowReader engine, String query, List<Column> columns, LongConsumer progress) {
    this(engine, query, columns, progress, Screening.NONE);
  }

  /** Streams the rows into another engine, as the types that they land as there. */
  public Rows rows(List<ColumnType> as, Dialect destination) {
    return new ScreenedRows(engine.read(this, as), this, as, destination);
  }

  public static String alias(int column) {
    return "c" + column;
  }

  /** The query with the names and the types of other columns. */
  public String as(List<Column> others, Dialect dialect) {
    return project(
        i -> others.get(i).type().cast(alias(i)) + " AS " + dialect.quote(others.get(i)));
  }

  /** The query with each column rewritten; the function gets a column's index. */
  public String project(IntFunction<String> expression) {
    StringJoiner list = new StringJoiner(", ");
    for (int column = 0; column < columns.size(); column++) {
      list.add(expression.apply(column));
    }
    return "SELECT " + list + " FROM (" + query + ") AS reading";
  }
}
