package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * Picks the last loaded copy of each key. A row that is edited during a first load can be read
 * again in a later chunk.
 *
 * @param rows the relation of all loaded rows
 * @param latestFirst an ORDER BY term that sorts the rows of the latest chunk first
 */
public record KeepLast(Dialect dialect, String rows, List<Column> key, String latestFirst) {
  /** Returns a query for a list of columns of the copies to keep. */
  public String kept(String columns) {
    return numbered(columns) + " WHERE _lockstep_copy = 1";
  }

  /** Returns a query for a list of columns of the copies that a later one replaces. */
  public String superseded(String columns) {
    return numbered(columns) + " WHERE _lockstep_copy > 1";
  }

  private String numbered(String columns) {
    return """
        SELECT %1$s FROM (
          SELECT %1$s, row_number() OVER (PARTITION BY %2$s ORDER BY %3$s) AS _lockstep_copy
          FROM %4$s AS _lockstep_rows) AS _lockstep_rows"""
        .formatted(
            columns, new Equality(dialect).partition("_lockstep_rows", key), latestFirst, rows);
  }
}
