package dev.lockstep.lake.format;

import java.nio.file.Path;
import java.util.function.Supplier;

/** The positions of some rows of a data file that are no longer in the table. */
public sealed interface Deletes {
  /**
   * Those that a Parquet file lists by {@code file_path} and {@code pos}.
   *
   * @param dataFile spelled exactly as the metadata spells it; any other spelling finds no row
   */
  record Listed(Path file, String dataFile) implements Deletes {}

  /** Those of a deletion vector. */
  record Vector(Supplier<long[]> positions) implements Deletes {}

  /** Those that a query gives. */
  record Selected(String query) implements Deletes {}
}
