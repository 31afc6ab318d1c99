package dev.lockstep.lake.format;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A Parquet file of a table's rows. */
public interface TableFile {
  Path path();

  /** Returns the row count, including deleted rows. */
  long rows();

  long bytes();

  Partition partition();

  /**
   * Returns SQL for a column's value if the table metadata supplies it for the whole file, as it
   * does for a partition column.
   */
  Optional<String> constant(Field column);

  /** Returns the column's lower and upper bound in this file, or empty if they are unknown. */
  Optional<Bounds> bounds(Field column);

  /**
   * True if other readers of this format convert dates when a footer says they use the Julian
   * calendar.
   */
  default boolean allowsJulianDates() {
    return true;
  }

  default List<Deletes> deletes() {
    return List.of();
  }
}
