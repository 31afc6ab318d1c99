package dev.lockstep.lake.files.input;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;

/** Size limits for text files and workbooks, and the errors for exceeding them. */
public final class FileLimits {
  /** Also the longest line that DuckDB reads without larger buffers. */
  public static final int ROW_BYTES = 2_000_000;

  public static final int COLUMNS = 1600;
  public static final int NESTING = 100;
  public static final int SHARED_STRINGS = 10_000_000;

  private static final long UNCHECKED_BYTES = 50_000_000;
  private static final int MAX_COMPRESSION_RATIO = 300;

  private FileLimits() {}

  public static LockstepException longRow(String place) {
    return Errors.refused(
        "%s: the row is over 2 MB, the limit. Look for an open quote, or shorten its values.",
        place);
  }

  public static void checkColumns(DataFile file, int columns) {
    if (columns > COLUMNS) {
      throw Errors.refused(
          "%s has over %s columns, the limit. Split it.", file.path(), Words.number(COLUMNS));
    }
  }

  public static void checkExpansion(DataFile file, long packed, long unpacked) {
    if (unpacked > UNCHECKED_BYTES && unpacked / MAX_COMPRESSION_RATIO > packed) {
      throw Errors.refused(
          "%s unpacks to over %d times its size, the limit. If the file is valid, load its rows from an uncompressed text file.",
          file.path(), MAX_COMPRESSION_RATIO);
    }
  }
}
