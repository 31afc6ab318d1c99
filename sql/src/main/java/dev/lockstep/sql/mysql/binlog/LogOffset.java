package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.text.Errors;
import java.util.Locale;

/**
 * Packs a binlog file's number and an offset in that file into a long, which sorts in log order.
 */
final class LogOffset {
  /** Where a file's first event starts. */
  static final int FIRST_EVENT = 4;

  private static final int OFFSET_BITS = 38;
  private static final long MAX_FILE = Long.MAX_VALUE >> OFFSET_BITS;

  private LogOffset() {}

  /** Packs an offset in a file with a name such as {@code binlog.000012}. */
  static long of(String file, long offset) {
    long number = Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    if (number > MAX_FILE) {
      throw Errors.refused(
          "The binary log's file %s has a number above %d, which capture: log cannot follow. Use cursor instead.",
          file, MAX_FILE);
    }
    return number << OFFSET_BITS | offset;
  }

  static long file(long packed) {
    return packed >> OFFSET_BITS;
  }

  static long offset(long packed) {
    return packed & ((1L << OFFSET_BITS) - 1);
  }

  static long startOfFile(long packed) {
    return packed - offset(packed) + FIRST_EVENT;
  }

  /** Returns the name of an offset's file, given the name of any other file of the same log. */
  static String fileName(String sibling, long packed) {
    return String.format(
        Locale.ROOT, "%s.%06d", sibling.substring(0, sibling.lastIndexOf('.')), file(packed));
  }
}
