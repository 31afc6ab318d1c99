package dev.lockstep.state;

import dev.lockstep.text.Errors;
import java.util.function.Supplier;

/** The versions of the stored format, and the errors for state that this release cannot read. */
public final class StateFormat {
  /** The format of the history, and of a state that has no {@link CapturePosition}. */
  public static final int FORMAT_VERSION = 1;

  /**
   * The format of a state with a position. An older release would drop the position when it wrote
   * the table, and leave the source to keep its log for ever, so it must refuse the table.
   */
  static final int CAPTURE_FORMAT_VERSION = 2;

  private StateFormat() {}

  /** Throws if the format is newer than this release can read. */
  public static void checkFormat(long formatVersion) {
    if (formatVersion > CAPTURE_FORMAT_VERSION) {
      throw Errors.refused(
          "The table's state has format version %d, from a newer Lockstep; this one reads up to"
              + " %d. Upgrade Lockstep.",
          formatVersion, CAPTURE_FORMAT_VERSION);
    }
  }

  /** Runs a parser of stored JSON, and reports its failure as damaged state. */
  public static <T> T parseOrReportDamage(Supplier<T> read, String remedy) {
    try {
      return read.get();
    } catch (IllegalArgumentException | ClassCastException e) {
      throw Errors.refused(
          "The table's stored state is damaged: %s. %s; the next run then compares everything.",
          String.valueOf(e.getMessage()), remedy);
    }
  }
}
