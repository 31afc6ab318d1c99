package dev.lockstep.command.check.compare;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;

/**
 * Assigns rows to buckets in the same way on two servers. Rows with the same key share a bucket.
 */
sealed interface Buckets {
  int COUNT = 16_384;

  /** Returns the SQL expression for a row's bucket, given the values that identify the row. */
  String of(List<TypedExpression> values);

  /** Returns the SQL condition for the rows in these buckets. */
  default String within(List<TypedExpression> values, SortedSet<Long> buckets) {
    return buckets.isEmpty()
        ? "1 = 0"
        : "%s IN (VALUES %s)"
            .formatted(of(values), Sql.list(List.copyOf(buckets), bucket -> "(" + bucket + ")"));
  }

  /** Buckets by hash, which works for any key. Fetching a bucket costs a scan. */
  record Hashed(Dialect dialect) implements Buckets {
    @Override
    public String of(List<TypedExpression> values) {
      return "(" + dialect.hash(values).orElseThrow() + " & " + (COUNT - 1) + ")";
    }
  }

  /**
   * Buckets by range, for a key that starts with an integer. An index finds a bucket's rows, and
   * recent changes fall into few buckets. Keys outside the stored range share one extra bucket.
   */
  record Ranges(Dialect dialect, long least, long greatest) implements Buckets {
    private static final long OUTSIDE = -1;

    /**
     * The limit on ranges in one condition, because without an index every row is tested against
     * each.
     */
    private static final int MOST_RANGES = 256;

    private long width() {
      return (greatest - least) / COUNT + 1;
    }

    @Override
    public String of(List<TypedExpression> values) {
      return "CASE WHEN %1$s BETWEEN %2$s AND %3$s THEN (%4$s - (%2$s)) / %5$s ELSE %6$s END"
          .formatted(
              values.get(0).sql(),
              least,
              greatest,
              dialect.type(Kind.BIGINT).cast(values.get(0).sql()),
              width(),
              OUTSIDE);
    }

    @Override
    public String within(List<TypedExpression> values, SortedSet<Long> buckets) {
      String value = values.get(0).sql();
      List<String> ranges = new ArrayList<>();
      if (buckets.contains(OUTSIDE)) {
        ranges.add("%1$s < %2$s OR %1$s > %3$s OR %1$s IS NULL".formatted(value, least, greatest));
      }
      long first = 0;
      for (long bucket : buckets.tailSet(0L)) {
        first = bucket > 0 && buckets.contains(bucket - 1) ? first : bucket;
        if (!buckets.contains(bucket + 1)) {
          long start = least + bucket * width();
          ranges.add(
              "%s BETWEEN %s AND %s"
                  .formatted(
                      value,
                      least + first * width(),
                      start + Math.min(width() - 1, greatest - start)));
        }
      }
      return ranges.size() > MOST_RANGES ? Buckets.super.within(values, buckets) : Sql.any(ranges);
    }
  }
}
