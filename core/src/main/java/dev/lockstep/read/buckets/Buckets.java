package dev.lockstep.read.buckets;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;

/**
 * Assigns rows to buckets in the same way in two engines. Rows with the same key share a bucket.
 */
public sealed interface Buckets {
  int COUNT = 16_384;

  /**
   * If keys are further apart than this on average, they may cluster in a few ranges, so they are
   * hashed instead.
   */
  long SPARSEST = 64;

  /**
   * Chooses the buckets for a key that starts with an integer, between servers of one kind.
   *
   * @param rows an estimate of the relation's rows, or 0 if there is none
   */
  static Buckets forIntegers(SourceEngine engine, String relation, Column first, long rows) {
    Dialect dialect = engine.dialect();
    Row ends =
        engine
            .query(
                "SELECT min(%1$s), max(%1$s) FROM %2$s AS target"
                    .formatted(dialect.quote(first), relation))
            .get(0);
    double span = (double) ends.number(1) - ends.number(0);
    return span < (rows > 0 ? (double) rows * SPARSEST : Integer.MAX_VALUE)
        ? new Ranges(dialect, ends.number(0), ends.number(1))
        : new Hashed(dialect);
  }

  /** The dialect of the side that the SQL is for. */
  Dialect dialect();

  /** Returns the SQL expression for a row's bucket, given the values that identify the row. */
  String of(List<TypedExpression> values);

  /** Returns the SQL condition for the rows in these buckets. */
  default String within(List<TypedExpression> values, SortedSet<Long> buckets) {
    return buckets.isEmpty() ? "1 = 0" : dialect().isAmong(of(values), List.copyOf(buckets));
  }

  /**
   * Buckets by hash, which works for any key, but only between servers of one kind. Fetching a
   * bucket costs a scan.
   */
  record Hashed(@Override Dialect dialect) implements Buckets {
    @Override
    public String of(List<TypedExpression> values) {
      return "(" + dialect.hash(values).orElseThrow() + " & " + (COUNT - 1) + ")";
    }
  }

  /**
   * Buckets by range, for values that start with an integer. An index finds a bucket's rows, and
   * recent changes fall into few buckets. A bucket is named by the distance of its start from
   * {@code least}, because engines disagree on how integers divide. Keys outside the stored range
   * share one extra bucket.
   */
  record Ranges(@Override Dialect dialect, long least, long greatest) implements Buckets {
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
      String value = values.get(0).sql();
      String distance = "(%s - (%s))".formatted(dialect.type(Kind.BIGINT).cast(value), least);
      return "CASE WHEN %s BETWEEN %s AND %s THEN %s - %s ELSE %s END"
          .formatted(
              value,
              least,
              greatest,
              distance,
              dialect.remainder(distance, width()).orElseThrow(),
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
        first = bucket > 0 && buckets.contains(bucket - width()) ? first : bucket;
        if (!buckets.contains(bucket + width())) {
          long start = least + bucket;
          ranges.add(
              "%s BETWEEN %s AND %s"
                  .formatted(
                      value, least + first, start + Math.min(width() - 1, greatest - start)));
        }
      }
      return ranges.size() > MOST_RANGES ? Buckets.super.within(values, buckets) : Sql.any(ranges);
    }
  }
}
