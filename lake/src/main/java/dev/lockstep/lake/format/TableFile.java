package dev.lockstep.lake.format;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A Parquet file of a table's rows. */
public interface TableFile {
  Path path();

  /** Deleted rows included. */
  long rows();

  long bytes();

  Partition partition();

  /** The value, as SQL, that the table's metadata gives a column throughout this file. */
  Optional<String> constant(Field column);

  /** Empty if they are not known. */
  Optional<Bounds> bounds(Field column);

  /** Whether the table's readers follow a footer that says its dates are in the Julian calendar. */
  default boolean allowsJulianDates() {
    return true;
  }

  default List<Deletes> deletes() {
    return List.of();
  }
}
