package dev.lockstep.sql.duckdb;

import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.List;

/**
 * Estimates the memory that a table's unique indexes need, since DuckDB cannot spill them. The
 * factors come from measurements; widely scattered integer keys need more.
 */
record IndexMemory(DuckDbEngine engine, String relation) {
  long toBuild(List<String> key) {
    return bytes(engine.describe(relation), key, engine.count("SELECT count(*) FROM " + relation));
  }

  /**
   * Estimates the memory for changing rows. Scattered changes load every page of an index, and copy
   * the pages that they change.
   */
  long toChange(TableSchema schema) {
    long built =
        schema.uniqueKeys().stream()
            .mapToLong(key -> bytes(schema.columns(), key, schema.estimatedRows()))
            .sum();
    return built * 3 / 2;
  }

  private long bytes(List<Column> columns, List<String> key, long rows) {
    long bytes = 0;
    for (String part : key) {
      bytes +=
          switch (Columns.get(columns, part).type().kind()) {
            case TEXT -> 16 * rows + 3 * textBytes(part);
            case UUID -> 64 * rows;
            default -> 12 * rows;
          };
    }
    return bytes;
  }

  private long textBytes(String column) {
    return engine.count(
        "SELECT sum(strlen(%s)) FROM %s".formatted(engine.dialect().quote(column), relation));
  }
}
