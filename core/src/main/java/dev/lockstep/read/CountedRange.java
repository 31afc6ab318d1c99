package dev.lockstep.read;

import dev.lockstep.plan.Cursor;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose cursor is at least {@code start} and less than {@code end}.
 *
 * @param start null for the beginning
 * @param checksum the sum of a hash of each row's cursor and key
 */
record CountedRange(@Nullable CursorValue start, CursorValue end, long rows, BigDecimal checksum) {
  static CountedRange empty(@Nullable CursorValue start, CursorValue end) {
    return new CountedRange(start, end, 0, BigDecimal.ZERO);
  }

  /** Returns this range plus the counts and checksums of those other ranges that lie within it. */
  CountedRange plus(List<CountedRange> others) {
    long allRows = rows;
    BigDecimal sum = checksum;
    for (CountedRange other : others) {
      if (contains(other)) {
        allRows += other.rows;
        sum = sum.add(other.checksum);
      }
    }
    return new CountedRange(start, end, allRows, sum);
  }

  boolean contains(CountedRange other) {
    return (start == null || (other.start != null && start.compareTo(other.start) <= 0))
        && other.end.compareTo(end) <= 0;
  }

  /** Whether the other ranges that lie within this one add up to its count and checksum. */
  boolean agreesWith(List<CountedRange> others) {
    CountedRange counted = empty(start, end).plus(others);
    return counted.rows == rows && counted.checksum.compareTo(checksum) == 0;
  }

  /** Returns the SQL condition for the rows in this range. */
  String condition(Cursor cursor) {
    List<String> bounds = new ArrayList<>();
    if (start != null) {
      bounds.add(cursor.expression() + " >= " + cursor.literal(start));
    }
    bounds.add(cursor.expression() + " < " + cursor.literal(end));
    return Sql.all(bounds);
  }
}
