package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * Splits a large comparison into key ranges that are small enough to join in memory. This is faster
 * only if both sides are stored roughly in key order, so that the engine can skip the blocks
 * outside a range.
 */
record KeySlices(MergeEngine engine, Column column) {
  private static final int BLOCKS_PER_SLICE = 4;
  private static final int MIN_SLICES = 3;

  /**
   * If the slices would read the average block more often than this, one join that spills to disk
   * is faster.
   */
  private static final double MAX_READS_PER_BLOCK = 2.5;

  /**
   * Returns one condition on the key's first column for each slice. Each row meets exactly one of
   * them.
   */
  List<String> of(Batch batch, String stored) {
    long block = engine.dialect().blockRows();
    Kind kind = column.type().kind();
    if (!engine.dialect().has(Feature.COLUMNAR)
        || batch.rows() < block * BLOCKS_PER_SLICE * MIN_SLICES
        || !kind.hasTotalOrder()
        || column.is(Column.Trait.COLLATED)
        || column.is(Column.Trait.CASE_INSENSITIVE)) {
      return List.of("1 = 1");
    }
    String incoming = engine.scratch("_lockstep_incoming_blocks", blocks(batch.relation()));
    String slices =
        engine.scratch(
            "_lockstep_slices",
            """
        SELECT start, lead(start) OVER (ORDER BY start) AS next FROM (
          SELECT DISTINCT start FROM (
            SELECT low AS start, row_number() OVER (ORDER BY low) AS number FROM %s) AS numbered
          WHERE number %% %s = 1) AS starts"""
                .formatted(incoming, BLOCKS_PER_SLICE));
    if (!isInOrder(incoming, slices) || !isInOrder("(" + blocks(stored) + ")", slices)) {
      return List.of("1 = 1");
    }
    List<String> starts =
        Sql.each(
            engine.query(
                "SELECT %s FROM %s WHERE next IS NOT NULL ORDER BY start"
                    .formatted(engine.dialect().asText("next"), slices)),
            row -> row.text(0));
    return between(starts.stream().filter(start -> start.indexOf('\0') < 0).toList());
  }

  private String blocks(String relation) {
    return """
        SELECT min(part) AS low, max(part) AS high FROM (
          SELECT %s AS part, (row_number() OVER () - 1) // %s AS block FROM %s AS side) AS numbered
        GROUP BY block"""
        .formatted(engine.dialect().quote(column), engine.dialect().blockRows(), relation);
  }

  private boolean isInOrder(String blocks, String slices) {
    Row reads =
        engine
            .query(
                """
        SELECT count(*), sum((SELECT count(*) FROM %s WHERE start <= high AND (next IS NULL OR next > low)))
        FROM %s AS blocks"""
                    .formatted(slices, blocks))
            .get(0);
    return reads.number(1) <= reads.number(0) * MAX_READS_PER_BLOCK;
  }

  private List<String> between(List<String> starts) {
    Dialect dialect = engine.dialect();
    List<String> slices = new ArrayList<>();
    for (int i = 0; i <= starts.size(); i++) {
      List<String> ends = new ArrayList<>();
      if (i > 0) {
        ends.add(
            dialect.quote(column)
                + " >= "
                + column.type().cast(dialect.literal(starts.get(i - 1))));
      }
      if (i < starts.size()) {
        ends.add(
            dialect.quote(column) + " < " + column.type().cast(dialect.literal(starts.get(i))));
      }
      slices.add(Sql.all(ends));
    }
    return slices;
  }
}
