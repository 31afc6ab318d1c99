package dev.lockstep.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.CursorRange;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.buckets.BucketSums;
import dev.lockstep.read.buckets.Buckets;
import dev.lockstep.read.buckets.IntegerHash;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TypedExpression;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The part of a table in which the source may lack a stored key. Each side counts and hashes its
 * own keys by bucket, and only the buckets that differ are suspect. Counts alone would miss a
 * delete that an insert makes up for.
 *
 * @param source a condition on the source's rows
 * @param stored a condition for the same keys among the stored rows
 * @param expected about how many source rows meet the condition; 0 if unknown
 */
record SuspectKeys(String source, String stored, long expected) {
  /** Past this distance between the least and the greatest key, their difference could overflow. */
  private static final double WIDEST_SPAN = 4e18;

  /** How one side puts its keys into buckets, and hashes them. */
  private record Side(Buckets buckets, List<TypedExpression> values, String hash) {
    String selectList() {
      return BucketSums.selectList(buckets.of(values), hash);
    }

    List<TypedExpression> valuesIn(String alias) {
      return values.stream()
          .map(column -> new TypedExpression(alias + "." + column.sql(), column.type()))
          .toList();
    }
  }

  private record Sides(Side source, Side stored) {}

  /**
   * Compares the two sides. Returns empty if the source has every stored key.
   *
   * @param incoming the rows that this run has read
   * @param stored the table's current rows
   */
  static Optional<SuspectKeys> find(
      TableContext context, SourceQuery query, ConvertedRows incoming, String stored) {
    List<Column> key = incoming.rules().key();
    Optional<Sides> sides =
        byRange(context, query, key, stored).or(() -> byHash(context, query, key));
    if (sides.isEmpty()) {
      long rows = query.mapping().source().schema().estimatedRows();
      return Optional.of(new SuspectKeys("1 = 1", "1 = 1", rows));
    }
    Side inSource = sides.get().source();
    Side inTable = sides.get().stored();
    BucketSums sums =
        BucketSums.of(
            query.engine(),
            query.select(inSource.selectList(), belongsInTable(query.mapping())),
            context.engine(),
            "SELECT %s FROM %s AS _lockstep_rows"
                .formatted(inTable.selectList(), withNewKeys(context.engine(), incoming, stored)));
    SortedSet<Long> differing = sums.differing();
    differing.retainAll(sums.stored().keySet());
    return differing.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new SuspectKeys(
                inSource.buckets().within(inSource.values(), differing),
                inTable.buckets().within(inTable.valuesIn("target"), differing),
                sums.sourceRows(differing)));
  }

  /** Leaves out the rows that no sync stores, which would make their buckets differ every time. */
  private static String belongsInTable(TableMapping mapping) {
    CursorValue initial = CursorRange.start(mapping, null);
    String isLive = isNoDeleteMarker(mapping);
    return initial == null
        ? isLive
        : Sql.all(List.of(isLive, requireNonNull(mapping.cursor()).fromOrNull(initial)));
  }

  static String isNoDeleteMarker(TableMapping mapping) {
    return mapping
        .rules()
        .options()
        .sql(Option.DELETE_WHEN)
        .map(marker -> "CASE WHEN " + marker + " THEN 1 ELSE 0 END = 0")
        .orElse("1 = 1");
  }

  /**
   * Adds the keys that this run will insert, so that they make no bucket differ. Without a hash
   * join, finding them would cost more than it saves.
   */
  private static String withNewKeys(MergeEngine engine, ConvertedRows incoming, String stored) {
    if (!engine.dialect().has(Feature.HASH_JOIN)) {
      return stored;
    }
    List<Column> key = incoming.rules().key();
    return "(SELECT %1$s FROM %2$s AS source UNION ALL SELECT %1$s FROM %3$s AS source WHERE NOT %4$s)"
        .formatted(
            Sql.list(key, column -> engine.dialect().of("source", column)),
            stored,
            incoming.allRows(),
            new KeySet(engine, stored, key).containsKeyOf("source"));
  }

  /** Integers can be hashed alike in any two engines. The widest key column gives the ranges. */
  private static Optional<Sides> byRange(
      TableContext context, SourceQuery query, List<Column> key, String stored) {
    Dialect source = query.engine().dialect();
    Dialect destination = context.engine().dialect();
    List<Column> sourceKey = query.mapping().key();
    // Starting from 1 keeps a key's hash apart from its negative's.
    Optional<String> sourceHash = IntegerHash.of(source, "1", sourceKey);
    Optional<String> storedHash = IntegerHash.of(destination, "1", key);
    if (sourceHash.isEmpty()
        || storedHash.isEmpty()
        || !Stream.concat(sourceKey.stream(), key.stream())
            .allMatch(part -> part.type().kind().isInteger())) {
      return Optional.empty();
    }
    Row ends =
        context
            .engine()
            .query(
                "SELECT %s FROM %s AS _lockstep_rows"
                    .formatted(
                        Sql.list(
                            key, part -> "min(%1$s), max(%1$s)".formatted(destination.quote(part))),
                        stored))
            .get(0);
    IntToDoubleFunction span = part -> (double) ends.number(2 * part + 1) - ends.number(2 * part);
    return IntStream.range(0, key.size())
        .filter(part -> span.applyAsDouble(part) < WIDEST_SPAN)
        .boxed()
        .max(Comparator.comparingDouble(span::applyAsDouble))
        .map(
            part -> {
              long least = ends.number(2 * part);
              long greatest = ends.number(2 * part + 1);
              return new Sides(
                  new Side(
                      new Buckets.Ranges(source, least, greatest),
                      values(source, List.of(sourceKey.get(part))),
                      sourceHash.get()),
                  new Side(
                      new Buckets.Ranges(destination, least, greatest),
                      values(destination, List.of(key.get(part))),
                      storedHash.get()));
            });
  }

  /**
   * Servers of one kind hash other keys alike, provided that equal keys have the same bytes. Keys
   * that landed in different buckets would look deleted.
   */
  private static Optional<Sides> byHash(TableContext context, SourceQuery query, List<Column> key) {
    Dialect dialect = context.engine().dialect();
    List<Column> sourceKey = query.mapping().key();
    if (!dialect.has(Feature.SERVER_CHECKSUMS)
        || !dialect.name().equals(query.engine().dialect().name())
        || !context.engine().textEncoding().equals(query.engine().textEncoding())
        || !IntStream.range(0, key.size())
            .allMatch(part -> hasSameBytes(sourceKey.get(part), key.get(part)))) {
      return Optional.empty();
    }
    Function<List<Column>, Side> side =
        columns ->
            new Side(
                new Buckets.Hashed(dialect),
                values(dialect, columns),
                dialect.hash(values(dialect, columns)).orElseThrow());
    return Optional.of(new Sides(side.apply(sourceKey), side.apply(key)));
  }

  private static boolean hasSameBytes(Column source, Column stored) {
    Kind kind = stored.type().kind();
    return source.type().sameAs(stored.type())
        && !source.isMasked()
        && (kind.isInteger() || kind.isDateOrTimestamp() || kind == Kind.UUID || kind == Kind.TEXT)
        && !stored.is(Column.Trait.PADDED)
        && !stored.is(Column.Trait.CASE_INSENSITIVE);
  }

  private static List<TypedExpression> values(Dialect dialect, List<Column> columns) {
    return columns.stream()
        .map(column -> new TypedExpression(dialect.quote(column), column.type()))
        .toList();
  }
}
