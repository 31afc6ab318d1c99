package dev.lockstep.read.buckets;

import dev.lockstep.engine.Both;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** By bucket, the number of rows and the sum of their hashes, in the source and in the table. */
public record BucketSums(Map<Long, Sum> source, Map<Long, Sum> stored) {
  /** One bucket on one side. */
  public record Sum(long rows, BigInteger hashes) {}

  /** Returns the select list of a query for {@link #of}. */
  public static String selectList(String bucket, String hash) {
    return bucket + " AS row_bucket, " + hash + " AS row_hash";
  }

  /** Sums both sides, at the same time if they have separate sessions. */
  public static BucketSums of(
      SourceEngine source, String sourceRows, SourceEngine destination, String storedRows) {
    if (source.equals(destination)) {
      return new BucketSums(sums(source, sourceRows), sums(destination, storedRows));
    }
    Both<Map<Long, Sum>, Map<Long, Sum>> sums =
        Both.run(
            "lockstep-checksums",
            () -> sums(source, sourceRows),
            () -> sums(destination, storedRows));
    return new BucketSums(sums.first(), sums.second());
  }

  /** Returns the buckets in which the two sides differ. */
  public SortedSet<Long> differing() {
    SortedSet<Long> buckets = new TreeSet<>(source.keySet());
    buckets.addAll(stored.keySet());
    buckets.removeIf(bucket -> Objects.equals(source.get(bucket), stored.get(bucket)));
    return buckets;
  }

  /** Counts the source's rows in some buckets. */
  public long sourceRows(Set<Long> buckets) {
    return buckets.stream().map(source::get).filter(Objects::nonNull).mapToLong(Sum::rows).sum();
  }

  private static Map<Long, Sum> sums(SourceEngine engine, String rows) {
    Dialect dialect = engine.dialect();
    // The empty branch hides the key's statistics from PostgreSQL's planner, which would otherwise
    // expect one bucket per row and sort.
    String branch =
        dialect.has(Feature.SERVER_CHECKSUMS) ? " UNION ALL SELECT NULL, NULL WHERE false" : "";
    Map<Long, Sum> sums = new HashMap<>();
    for (Row row :
        engine.query(
            "SELECT row_bucket, %s, coalesce(sum(row_hash), 0) FROM %s GROUP BY row_bucket"
                .formatted(
                    dialect.count("*"), dialect.aliased("(" + rows + branch + ")", "hashed")))) {
      sums.put(row.number(0), new Sum(row.number(1), new BigDecimal(row.text(2)).toBigInteger()));
    }
    return sums;
  }
}
