package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import java.time.LocalDate;

/** How much of a first load goes into one commit. */
public sealed interface ChunkSize {
  /** About this many rows. */
  record RowCount(long rows) implements ChunkSize {}

  /** A calendar period of the cursor. */
  enum Period implements ChunkSize {
    YEAR,
    MONTH,
    DAY;

    /** The first day of the period after the one that holds this day. */
    public LocalDate after(LocalDate day) {
      return switch (this) {
        case YEAR -> day.withDayOfYear(1).plusYears(1);
        case MONTH -> day.withDayOfMonth(1).plusMonths(1);
        case DAY -> day.plusDays(1);
      };
    }
  }

  static ChunkSize parse(String text) {
    for (Period period : Period.values()) {
      if (period.name().equalsIgnoreCase(text)) {
        return period;
      }
    }
    String digits = text.replace("_", "");
    if (!digits.matches("[1-9]\\d{0,14}")) {
      throw Errors.usage(
          "chunk \"%s\" is not understood. Write year, month, day or a row count.", text);
    }
    return new RowCount(Long.parseLong(digits));
  }
}
