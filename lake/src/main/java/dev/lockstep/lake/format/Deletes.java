package dev.lockstep.lake.format;

import java.nio.file.Path;
import java.util.function.Supplier;

/** The positions of deleted rows in a data file. */
public sealed interface Deletes {
  /**
   * Positions listed in a position delete file, by {@code file_path} and {@code pos}.
   *
   * @param dataFile the data file's path exactly as the table metadata has it; any other form
   *     matches no row
   */
  record PositionFile(Path file, String dataFile) implements Deletes {}

  /** Positions from a deletion vector. */
  record Vector(Supplier<long[]> positions) implements Deletes {}

  /** Positions returned by a SQL query. */
  record Query(String query) implements Deletes {}
}
