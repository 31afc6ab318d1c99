package dev.lockstep.command.check.compare;

import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ComparisonType;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.read.buckets.BucketSums;
import dev.lockstep.read.buckets.Buckets;
import dev.lockstep.run.TableContext;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;

/**
 * Rules out equal rows when the source and the destination are servers of the same kind. Both sum
 * their rows' hashes by bucket in parallel, and only the buckets whose sums or counts differ are
 * fetched.
 */
final class BucketChecksums {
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
    BucketSums sums = sums(buckets.of(sourceParts), buckets.of(storedParts));
    SortedSet<Long> differing = sums.differing();
    long storedRows = sums.stored().values().stream().mapToLong(BucketSums.Sum::rows).sum();
    if (differing.containsAll(sums.stored().keySet())) {
      return CandidateRows.all(context, query, storedRows);
    }
    long unequal = sums.sourceRows(differing);
    Stage stage =
        Stage.of(
            context, mapping, Stage.NAME, query, unequal, buckets.within(sourceParts, differing));
    return new CandidateRows(
        stage,
        List.of(buckets.within(storedParts, differing)),
        sums.sourceRows(sums.source().keySet()) - unequal,
        storedRows);
  }

  private Buckets buckets() {
    Column first = rules.key().isEmpty() ? null : rules.key().get(0);
    if (first == null
        || !first.type().kind().isInteger()
        || !mapping.sourceOf(first).type().kind().isInteger()) {
      return new Buckets.Hashed(dialect);
    }
    return Buckets.forIntegers(
        context.engine(), target.relation(), first, target.schema().estimatedRows());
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

  private BucketSums sums(String sourceBucket, String storedBucket) {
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
    return BucketSums.of(query.engine(), sourceRows, context.engine(), storedRows);
  }

  private String hashed(String bucket, List<TypedExpression> values) {
    return BucketSums.selectList(bucket, dialect.hash(values).orElseThrow());
  }
}
