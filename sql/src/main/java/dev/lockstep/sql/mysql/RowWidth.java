package dev.lockstep.sql.mysql;

import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps a table with many {@code varchar} columns within MySQL's row size limits. */
final class RowWidth {
  /**
   * The limit is 65,535. This leaves room for other columns, and for a text key that gets a length.
   */
  private static final long MAX_BYTES = 48_000;

  /** InnoDB stores values shorter than this in the row's page, where a row can use 8,126 bytes. */
  private static final long MOVABLE_BYTES = 256;

  private static final long MAX_BYTES_IN_PAGE = 5_000;

  private RowWidth() {}

  /** Changes the longest columns to the unlimited text type until the row fits. */
  static List<Column> fit(List<Column> columns, ColumnType text) {
    List<Column> longestFirst =
        columns.stream().sorted(Comparator.comparingLong(RowWidth::bytes).reversed()).toList();
    long all = columns.stream().mapToLong(RowWidth::bytes).sum();
    long inPage =
        columns.stream().mapToLong(RowWidth::bytes).filter(bytes -> bytes < MOVABLE_BYTES).sum();
    Set<Column> moved = new HashSet<>();
    for (Column column : longestFirst) {
      long bytes = bytes(column);
      boolean stays = bytes < MOVABLE_BYTES;
      if (all > MAX_BYTES || (stays && inPage > MAX_BYTES_IN_PAGE)) {
        moved.add(column);
        all -= bytes;
        inPage -= stays ? bytes : 0;
      }
    }
    return columns.stream()
        .map(column -> moved.contains(column) ? column.withType(text) : column)
        .toList();
  }

  private static long bytes(Column column) {
    return column.type().kind() == Kind.TEXT
        ? (long) MySqlTypes.BYTES_PER_CHARACTER * column.type().precision()
        : 0;
  }
}
