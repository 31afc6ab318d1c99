package dev.lockstep.read;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.plan.Cursor;
import dev.lockstep.read.buckets.IntegerHash;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts rows by ranges of their cursor, in one statement. The checksum is plain arithmetic, so
 * that a source and a destination get the same number for the same rows.
 *
 * @param key the key's columns; only integers that are not masked go into the checksum
 */
record RangeCounter(SourceEngine engine, Cursor cursor, List<Column> key) {
  /**
   * The ranges with their counts.
   *
   * @param least the least cursor among the counted rows, if there are any
   * @param greatest the greatest cursor in each range that has rows
   */
  record Result(
      List<CountedRange> ranges,
      @Nullable CursorValue least,
      Map<CountedRange, CursorValue> greatest) {
    /** Appends the result for later ranges. */
    Result then(Result later) {
      Map<CountedRange, CursorValue> both = new HashMap<>(greatest);
      both.putAll(later.greatest);
      return new Result(
          Stream.concat(ranges.stream(), later.ranges.stream()).toList(),
          least == null ? later.least : least,
          both);
    }
  }

  /** Whether a changed cursor changes the checksum. If not, only the number of rows is known. */
  boolean hasChecksum() {
    return hash().isPresent();
  }

  /**
   * Counts the rows in each range.
   *
   * @param relation what to put after FROM
   * @param ranges in order, without gaps
   */
  Result count(String relation, List<CountedRange> ranges) {
    if (ranges.isEmpty()) {
      return new Result(ranges, null, Map.of());
    }
    Dialect dialect = engine.dialect();
    CountedRange whole =
        CountedRange.empty(ranges.get(0).start(), ranges.get(ranges.size() - 1).end());
    String rows =
        "(SELECT %s AS range_number, %s AS cursor_value, %s AS row_hash FROM %s WHERE %s)"
            .formatted(
                rangeNumber(ranges, 0, ranges.size() - 1),
                cursor.expression(),
                hash().orElse("0"),
                dialect.aliased(
                    relation,
                    "source",
                    Stream.concat(cursor.columns().stream(), key.stream()).toList()),
                whole.condition(cursor));
    List<CountedRange> counted = new ArrayList<>(ranges);
    Map<CountedRange, CursorValue> greatest = new HashMap<>();
    CursorValue least = null;
    for (Row row :
        engine.query(
            "SELECT range_number, %s, sum(row_hash), %s, %s FROM %s GROUP BY range_number"
                .formatted(
                    dialect.count("*"),
                    dialect.asText("min(cursor_value)"),
                    dialect.asText("max(cursor_value)"),
                    dialect.aliased(rows, "counted")))) {
      int number = (int) row.number(0);
      CountedRange range =
          new CountedRange(
              ranges.get(number).start(), ranges.get(number).end(), row.number(1), sum(row));
      counted.set(number, range);
      Optional.ofNullable(cursor.value(row.textOrNull(4))).ifPresent(v -> greatest.put(range, v));
      CursorValue first = cursor.value(row.textOrNull(3));
      if (first != null && (least == null || first.compareTo(least) < 0)) {
        least = first;
      }
    }
    return new Result(counted, least, greatest);
  }

  /** Reads the checksum. A sum that includes minus infinity is not a number, and counts as zero. */
  private static BigDecimal sum(Row row) {
    return CursorValue.parse(String.valueOf(row.textOrNull(2)), Kind.DECIMAL)
        .map(sum -> ((CursorValue.Numeric) sum).value())
        .orElse(BigDecimal.ZERO);
  }

  /** Returns a CASE expression that finds a row's range by binary search. */
  private String rangeNumber(List<CountedRange> ranges, int first, int last) {
    if (first == last) {
      return Integer.toString(first);
    }
    int middle = (first + last) / 2;
    return "CASE WHEN %s < %s THEN %s ELSE %s END"
        .formatted(
            cursor.expression(),
            cursor.literal(ranges.get(middle).end()),
            rangeNumber(ranges, first, middle),
            rangeNumber(ranges, middle + 1, last));
  }

  private Optional<String> hash() {
    String value = cursor.expression();
    if (cursor.kind() != Kind.DECIMAL) {
      return engine.dialect().epochMicros(value).flatMap(this::mixedWithKey);
    }
    // Some engines sum integers in their own type, which would overflow.
    boolean isWhole =
        cursor.columns().stream().allMatch(column -> engine.dialect().hasRemainder(column.type()));
    return Optional.of(isWhole ? mixedWithKey(value).orElse(value + " * 1.0") : value);
  }

  private Optional<String> mixedWithKey(String number) {
    return IntegerHash.of(
        engine.dialect(),
        number,
        key.stream()
            .filter(
                column ->
                    engine.dialect().hasRemainder(column.type())
                        && !column.isMasked()
                        && !cursor.columns().contains(column))
            .toList());
  }
}
