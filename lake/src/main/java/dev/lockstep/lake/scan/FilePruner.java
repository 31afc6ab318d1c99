package dev.lockstep.lake.scan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.format.Bounds;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Skips the data files whose min/max statistics show that they hold none of the wanted values. */
public record FilePruner(DuckDbEngine engine, LakeSchema schema) {
  private static final int MAX_COLUMNS = 4;

  /**
   * Returns the files that may hold a row that equals some row of {@code others} in these columns.
   */
  public List<TableFile> filesMatching(List<TableFile> files, String others, List<Column> columns) {
    List<TableFile> left = files;
    for (Column column :
        columns.stream()
            .filter(each -> each.type().kind().hasTotalOrder())
            .limit(MAX_COLUMNS)
            .toList()) {
      left = left.size() > 1 ? filesMatching(left, others, column) : left;
    }
    return left;
  }

  /**
   * Finds the smallest wanted value at or above each file's lower bound, and skips the file if
   * there is none up to its upper bound. If NULL is wanted, no file is skipped.
   */
  private List<TableFile> filesMatching(List<TableFile> files, String others, Column column) {
    Dialect dialect = engine.dialect();
    Field field = schema.field(column.name());
    List<String> numbers = new ArrayList<>();
    List<Bounds> known = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      Optional<Bounds> bounds =
          files.get(i).bounds(field).filter(both -> (both.low() + both.high()).indexOf('\0') < 0);
      if (bounds.isPresent()) {
        numbers.add(Integer.toString(i));
        known.add(bounds.get());
      }
    }
    if (known.isEmpty()) {
      return files;
    }
    Set<String> ruledOut =
        new HashSet<>(
            engine.texts(
                """
        SELECT number
        FROM (SELECT unnest([%1$s]) AS number, TRY_CAST(unnest([%2$s]) AS %4$s) AS low,
          TRY_CAST(unnest([%3$s]) AS %4$s) AS high) AS file
        ASOF LEFT JOIN (SELECT %5$s AS value FROM %6$s AS others) AS wanted ON low <= value
        WHERE low <= high AND (value IS NULL OR value > high)
          AND NOT EXISTS (SELECT 1 FROM %6$s AS others WHERE %5$s IS NULL)"""
                    .formatted(
                        String.join(", ", numbers),
                        Sql.list(known, both -> dialect.literal(both.low())),
                        Sql.list(known, both -> dialect.literal(both.high())),
                        column.type(),
                        dialect.quote(column),
                        others)));
    return IntStream.range(0, files.size())
        .filter(i -> !ruledOut.contains(Integer.toString(i)))
        .mapToObj(files::get)
        .toList();
  }
}
