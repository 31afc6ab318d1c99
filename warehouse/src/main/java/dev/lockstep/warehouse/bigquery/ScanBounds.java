package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.sql.TextValues;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.warehouse.KeyFilter;
import dev.lockstep.warehouse.WarehouseCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Narrows a table's scan to the partitions and clusters that may hold some other rows. BigQuery
 * skips the rest, and bills less, only for constants, so the bounds are queried first. They are
 * queried as integers, which a sync that has nothing to do can take from its cached results.
 *
 * @param searches is told of each bound that depends on where the stored rows were at the time
 */
record ScanBounds(
    SourceEngine reader, String relation, TableResource table, Consumer<PartitionSearch> searches) {
  private static final Dialect DIALECT = BigQueryDialect.INSTANCE;

  /** In a smaller table, the search for partitions would cost about as much as it saves. */
  private static final long LARGE_BYTES = 10 * Jobs.LEAST_BILLED_BYTES;

  /** Implements {@link WarehouseCatalog#mayMatch}. */
  Optional<String> of(String others, List<Column> columns) {
    List<Column> bounded =
        columns.stream()
            .filter(column -> table.pruning().contains(column.name()))
            .filter(
                column ->
                    column.type().kind().isInteger() || column.type().kind().isDateOrTimestamp())
            .toList();
    List<String> conditions = bounds(bounded, ScanBounds::number, others + " AS source", 1);
    Optional<Column> time = table.timePartitioning();
    if (time.isPresent()
        && !columns.isEmpty()
        && !Columns.names(columns).contains(time.get().name())
        && table.bytes() > LARGE_BYTES) {
      List<String> matches = Sql.each(columns, column -> isAmong(column, others));
      matches.addAll(conditions);
      String rows = relation + " WHERE " + Sql.all(matches);
      String days = days(time.get(), rows);
      conditions.add(days);
      searches.accept(new PartitionSearch(reader, table.changeStamp(), rows, days));
    }
    return conditions.isEmpty() ? Optional.empty() : Optional.of(Sql.all(conditions));
  }

  private static String isAmong(Column column, String others) {
    return "(%1$s IS NULL OR %1$s IN (SELECT %2$s FROM %3$s AS source))"
        .formatted(DIALECT.quote(column), column.type().cast(DIALECT.of("source", column)), others);
  }

  /**
   * Bounds the partitions of some stored rows, which bills only the columns that find them. Whole
   * days are enough, and show no more of a row than the list of partitions does.
   */
  private String days(Column time, String rows) {
    return bounds(
            List.of(time),
            column -> "UNIX_DATE(CAST(" + DIALECT.quote(column) + " AS DATE))",
            rows,
            time.type().kind() == Kind.DATE ? 1 : TimeUnit.DAYS.toMicros(1))
        .get(0);
  }

  /**
   * Returns for each column a condition that all the rows meet.
   *
   * @param number gives SQL for a column's value as a whole number of units
   * @param unit the size of a unit, in the form that {@link Rows#asLong} has
   */
  private List<String> bounds(
      List<Column> columns, Function<Column, String> number, String rows, long unit) {
    List<String> conditions = new ArrayList<>();
    if (columns.isEmpty()) {
      return conditions;
    }
    String ends =
        Sql.list(columns, number.andThen("min(%1$s), max(%1$s), countif(%1$s IS NULL)"::formatted));
    Row found = reader.query("SELECT " + ends + " FROM " + rows).get(0);
    for (Column column : columns) {
      KeyFilter.Bound bound =
          (end, isLeast) ->
              literal(Long.parseLong(end) * unit + (isLeast ? 0 : unit - 1), column.type());
      conditions.add(KeyFilter.between(DIALECT.quote(column), found, 3 * conditions.size(), bound));
    }
    return conditions;
  }

  /** Returns SQL for a column's value in the form that {@link Rows#asLong} has. */
  private static String number(Column column) {
    String value = column.type().cast(DIALECT.of("source", column));
    return switch (column.type().kind()) {
      case DATE -> "UNIX_DATE(" + value + ")";
      case TIMESTAMP, TIMESTAMPTZ -> DIALECT.epochMicros(value).orElseThrow();
      default -> value;
    };
  }

  private static String literal(long number, ColumnType type) {
    return type.kind().isInteger()
        ? Long.toString(number)
        : type + " '" + TextValues.of(number, type) + "'";
  }
}
