package dev.lockstep.lake.merge;

import dev.lockstep.lake.format.FileWriter;
import dev.lockstep.lake.format.TableFile;
import java.util.List;

/**
 * How large a table's files should be: small enough that a recent change touches a small part of
 * the table, and large enough that there are few.
 *
 * @param tableRows about how many rows the table has
 */
record FileSizes(long tableRows) {
  private static final long FILES_PER_TABLE = 16;

  /** Before compression. */
  private static final long MOST_FILE_BYTES = 256L << 20;

  private static final long MOST_GROUP_BYTES = 24L << 20;
  private static final long TINY_ROWS = 30_000;
  private static final long TINY_BYTES = 8L << 20;

  /** What Parquet's compression is taken to save. */
  private static final long COMPRESSION = 3;

  static FileSizes of(List<TableFile> files, long arriving) {
    return new FileSizes(files.stream().mapToLong(TableFile::rows).sum() + arriving);
  }

  /** The size of a stored file's rows in memory. */
  static long rowBytes(TableFile file) {
    return 1 + COMPRESSION * file.bytes() / Math.max(1, file.rows());
  }

  long fileRows(long rowBytes) {
    return Math.max(
        1,
        Math.min(
            MOST_FILE_BYTES / rowBytes,
            Math.max(FileWriter.USUAL_GROUP_ROWS, tableRows / FILES_PER_TABLE)));
  }

  /** Row groups of equal size, which DuckDB buffers whole and writes side by side. */
  static long groupRows(long rows, long rowBytes) {
    long most =
        Math.max(1, Math.min(FileWriter.USUAL_GROUP_ROWS * 3 / 2, MOST_GROUP_BYTES / rowBytes));
    return evenPart(rows, most);
  }

  /** The size of the fewest equal parts that are no larger than the most. */
  static long evenPart(long rows, long most) {
    long parts = Math.max(1, (rows + most - 1) / most);
    return Math.max(1, (rows + parts - 1) / parts);
  }

  /** Whether opening it costs more than reading it. */
  static boolean isTiny(TableFile file) {
    return file.rows() < TINY_ROWS && file.bytes() < TINY_BYTES;
  }

  /** Whether it is too far from the right size to be kept once it has to be rewritten. */
  boolean isMisfit(TableFile file, long liveRows) {
    long right = fileRows(rowBytes(file));
    return liveRows * 4 < right || liveRows > right * 4;
  }
}
