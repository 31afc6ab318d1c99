package dev.lockstep.lake.format;

import dev.lockstep.engine.Row;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file's statistics of one {@link Leaf}.
 *
 * @param nulls null if they are not counted
 * @param bounds null if they are not known, as when a value is NaN or very long
 * @param hasInfinity whether a bound is an infinite date or timestamp
 */
public record LeafStats(
    long bytes, long values, @Nullable Long nulls, @Nullable Bounds bounds, boolean hasInfinity) {
  static final LeafStats EMPTY = new LeafStats(0, 0, 0L, null, false);

  /** Reads each file's statistics, with one entry for each leaf of its fields, in order. */
  public static Map<Path, List<LeafStats>> read(DuckDbEngine engine, Map<Path, List<Field>> files) {
    Map<Path, List<Row>> chunks =
        Footers.rowsByFile(
            engine,
            files.keySet(),
            "parquet_metadata",
            "column_id, total_compressed_size, num_values, stats_null_count, stats_min_value, stats_max_value");
    Map<Path, List<LeafStats>> found = new HashMap<>();
    files.forEach(
        (file, fields) -> {
          List<Leaf> leaves = Leaf.of(fields);
          List<LeafStats> stats = new ArrayList<>(Collections.nCopies(leaves.size(), EMPTY));
          for (Row chunk : chunks.getOrDefault(file, List.of())) {
            int leaf = (int) chunk.number(0);
            String type = leaves.get(leaf).field().plainType();
            stats.set(leaf, stats.get(leaf).plus(type, of(type, chunk)));
          }
          found.put(file, stats);
        });
    return found;
  }

  private static LeafStats of(String type, Row chunk) {
    String low = chunk.textOrNull(4);
    String high = chunk.textOrNull(5);
    boolean infinite =
        !type.equals("VARCHAR") && ("-infinity".equals(low) || "infinity".equals(high));
    return new LeafStats(
        chunk.number(1),
        chunk.number(2),
        chunk.textOrNull(3) == null ? null : chunk.number(3),
        Bounds.of(type, low, high).orElse(null),
        infinite);
  }

  private LeafStats plus(String type, LeafStats other) {
    Bounds both = isAllNull() ? other.bounds : other.isAllNull() ? bounds : null;
    if (bounds != null && other.bounds != null) {
      both = bounds.union(type, other.bounds);
    }
    return new LeafStats(
        bytes + other.bytes,
        values + other.values,
        nulls == null || other.nulls == null ? null : Long.valueOf(nulls + other.nulls),
        both,
        hasInfinity || other.hasInfinity);
  }

  public boolean isAllNull() {
    return nulls != null && nulls == values;
  }

  /** Returns the bounds of a top-level primitive column. */
  public static Optional<Bounds> bounds(List<Field> fields, List<LeafStats> stats, String column) {
    int leaf = 0;
    for (Field field : fields) {
      if (field.form() == Field.Form.PLAIN && field.name().equalsIgnoreCase(column)) {
        return Optional.ofNullable(stats.get(leaf).bounds());
      }
      leaf += field.form() == Field.Form.PLAIN ? 1 : Leaf.of(field.children()).size();
    }
    return Optional.empty();
  }
}
