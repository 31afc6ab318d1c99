package dev.lockstep.lake.scan;

import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Validates the partition values that a folder's name or a Delta log gives as text. A plain cast
 * would silently round some, and fail on others without naming the file. Not thread-safe.
 */
final class PartitionValues {
  private final DuckDbEngine engine;

  /** The pairs of a type and a value that have already passed the check. */
  private final Set<List<String>> fitting = new HashSet<>();

  PartitionValues(DuckDbEngine engine) {
    this.engine = engine;
  }

  /** Refuses a file whose partition value is not of its column's type. */
  void requireFit(LakeSchema schema, List<TableFile> files) {
    schema.omitted().stream()
        .map(schema::field)
        .filter(column -> !column.type().equals("VARCHAR"))
        .forEach(column -> requireFit(column, files));
  }

  private void requireFit(Field column, List<TableFile> files) {
    Map<String, TableFile> unchecked = new LinkedHashMap<>();
    for (TableFile file : files) {
      file.constant(column)
          .filter(value -> !fitting.contains(List.of(column.type(), value)))
          .ifPresent(value -> unchecked.putIfAbsent(value, file));
    }
    if (unchecked.isEmpty()) {
      return;
    }
    List<Row> misfits =
        engine.query(
            """
            SELECT number FROM unnest([%s]) WITH ORDINALITY AS written(value, number)
            WHERE value IS NOT NULL AND TRY_CAST(value AS %2$s) IS NULL
              OR %3$s AND TRY_CAST(CAST(TRY_CAST(value AS %2$s) AS VARCHAR) AS DOUBLE) <> TRY_CAST(value AS DOUBLE)
            LIMIT 1"""
                .formatted(
                    String.join(", ", unchecked.keySet()),
                    column.type(),
                    !column.type().equals("FLOAT")));
    if (!misfits.isEmpty()) {
      throw Errors.refused(
          "%s: its value of the partition column \"%s\" does not fit the column's type, %s. Rewrite that partition with the tool that made it.",
          List.copyOf(unchecked.values()).get((int) misfits.get(0).number(0) - 1).path(),
          column.name(),
          column.type());
    }
    unchecked.keySet().forEach(value -> fitting.add(List.of(column.type(), value)));
  }
}
