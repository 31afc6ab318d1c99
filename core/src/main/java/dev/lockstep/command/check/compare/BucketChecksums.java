package dev.lockstep.command.check.compare;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ComparisonType;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.run.TableContext;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Rules out equal rows when the source and the destination are servers of the same kind. Both sum
 * their rows' hashes by bucket in parallel, and only the buckets whose sums or counts differ are
 * fetched.
 */
final class BucketChecksums {
  /**
   * If keys are further apart than this on average, they may cluster in a few ranges, so they are
   * hashed instead.
   */
  private static final long SPARSEST = 64;

  private record Sum(long rows, String hashes) {}

  private final TableContext context;
  private final SourceQuery query;
  private final MergeTarget target;
  private final String stored;
  private final TableMapping mapping;
  private final MergeRules rules;
  private final Dialect dialect;
  private final boolean sameEncoding;

  BucketChecksums(TableContext context, SourceQuery query, MergeTarget target, String stored) {
    this.context = context;
    this.query = query;
    this.target = target;
    this.stored = stored;
    this.mapping = query.mapping();
    this.rules = mapping.rules();
    this.dialect = context.engine().dialect();
    this.sameEncoding = query.engine().textEncoding().equals(context.engine().textEncoding());
  }

  CandidateRows findCandidates() {
    context.recorder().progress("summing", 0, 0);
    Buckets buckets = buckets();
    List<Column> bucketColumns = rules.key().isEmpty() ? rules.stored() : rules.key();
    boolean asTheyAre = buckets instanceof Buckets.Ranges;
    List<TypedExpression> sourceParts =
        bucketColumns.stream()
            .map(column -> asTheyAre ? bare(mapping.sourceOf(column)) : sourceValue(column))
            .toList();
    List<TypedExpression> storedParts =
        bucketColumns.stream()
            .map(column -> asTheyAre ? bare(column) : storedValue(column))
            .toList();
    List<Map<Long, Sum>> sides = sums(buckets.of(sourceParts), buckets.of(storedParts));
    Map<Long, Sum> inSource = sides.get(0);
    Map<Long, Sum> inTable = sides.get(1);
    SortedSet<Long> differing = new TreeSet<>(inSource.keySet());
    differing.addAll(inTable.keySet());
    int all = differing.size();
    differing.removeIf(bucket -> Objects.equals(inSource.get(bucket), inTable.get(bucket)));
    long storedRows = inTable.values().stream().mapToLong(Sum::rows).sum();
    if (differing.size() == all) {
      return CandidateRows.all(context, query, storedRows);
    }
    long unequal =
        differing.stream().map(inSource::get).filter(Objects::nonNull).mapToLong(Sum::rows).sum();
    Stage stage =
        Stage.of(
            context, mapping, Stage.NAME, query, unequal, buckets.within(sourceParts, differing));
    return new CandidateRows(
        stage,
        List.of(buckets.within(storedParts, differing)),
        inSource.values().stream().mapToLong(Sum::rows).sum() - unequal,
        storedRows);
  }

  private Buckets buckets() {
    Column first = rules.key().isEmpty() ? null : rules.key().get(0);
    if (first == null
        || !first.type().kind().isInteger()
        || !mapping.sourceOf(first).type().kind().isInteger()) {
      return new Buckets.Hashed(dialect);
    }
    Row ends =
        context
            .engine()
            .query(
                "SELECT min(%1$s), max(%1$s) FROM %2$s AS target"
                    .formatted(dialect.quote(first), target.relation()))
            .get(0);
    long rows = target.schema().estimatedRows();
    double span = (double) ends.number(1) - ends.number(0);
    return span < (rows > 0 ? (double) rows * SPARSEST : Integer.MAX_VALUE)
        ? new Buckets.Ranges(dialect, ends.number(0), ends.number(1))
        : new Buckets.Hashed(dialect);
  }

  private TypedExpression bare(Column column) {
    return new TypedExpression(dialect.quote(column), column.type());
  }

  private TypedExpression sourceValue(Column column) {
    return comparable(column, mapping.sourceValue(column, dialect).sql());
  }

  private TypedExpression storedValue(Column column) {
    return comparable(column, dialect.quote(column));
  }

  /**
   * Casts a value to the type in which both sides are compared. If the servers' encodings differ,
   * text is hashed in the form sent to clients, like a value of an unknown type.
   */
  private TypedExpression comparable(Column column, String value) {
    ColumnType type =
        new ComparisonType(dialect, mapping.sourceValue(column, dialect).type(), column.type())
            .type();
    return new TypedExpression(
        type.cast(value),
        type.kind() == Kind.TEXT && !sameEncoding
            ? new ColumnType(Kind.OTHER, 0, 0, type.engine(), type.sqlName())
            : type);
  }

  /** Returns the source's sums, then the destination's. */
  private List<Map<Long, Sum>> sums(String sourceBucket, String storedBucket) {
    List<TypedExpression> sourceValues =
        new ArrayList<>(rules.stored().stream().map(this::sourceValue).toList());
    List<TypedExpression> storedValues =
        new ArrayList<>(rules.stored().stream().map(this::storedValue).toList());
    String live =
        rules
            .options()
            .sql(Option.DELETE_WHEN)
            .map(deleteWhen -> "(" + deleteWhen + " IS NOT TRUE)")
            .orElse("1 = 1");
    if (rules.hasDeleteMarkers() && !mapping.sourceProvesKey()) {
      // A delete marker may supersede another source row with its key, so it must make the bucket
      // differ.
      sourceValues.add(new TypedExpression(live, dialect.type(Kind.BOOLEAN)));
      storedValues.add(new TypedExpression("true", dialect.type(Kind.BOOLEAN)));
      live = "1 = 1";
    }
    String sourceRows = query.select(hashed(sourceBucket, sourceValues), live);
    String storedRows =
        "SELECT " + hashed(storedBucket, storedValues) + " FROM " + stored + " AS target";
    if (query.engine().equals(context.engine())) {
      return List.of(sums(query.engine(), sourceRows), sums(context.engine(), storedRows));
    }
    CompletableFuture<Map<Long, Sum>> source =
        CompletableFuture.supplyAsync(
            () -> sums(query.engine(), sourceRows),
            work -> new Thread(work, "lockstep-checksums").start());
    Map<Long, Sum> table;
    try {
      table = sums(context.engine(), storedRows);
    } finally {
      // Wait even after a failure, because the other thread is still using the source's connection.
      Object unused = source.exceptionally(failure -> Map.of()).join();
    }
    try {
      return List.of(source.join(), table);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private String hashed(String bucket, List<TypedExpression> values) {
    return bucket + " AS bucket, " + dialect.hash(values).orElseThrow() + " AS hash";
  }

  /**
   * The empty UNION branch hides the key's statistics from the query planner, which would otherwise
   * expect one bucket per row and sort.
   */
  private Map<Long, Sum> sums(SourceEngine engine, String rows) {
    Map<Long, Sum> sums = new HashMap<>();
    for (Row row :
        engine.query(
            "SELECT bucket, count(*), sum(hash) FROM ("
                + rows
                + " UNION ALL SELECT NULL, NULL WHERE false) AS hashed GROUP BY bucket")) {
      sums.put(row.number(0), new Sum(row.number(1), row.text(2)));
    }
    return sums;
  }
}
