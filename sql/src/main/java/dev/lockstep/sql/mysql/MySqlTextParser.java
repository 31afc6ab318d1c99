package dev.lockstep.sql.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/**
 * Parses the server's text form of a value into its {@link Rows.JavaType}, or throws {@link
 * BadValueException}.
 */
final class MySqlTextParser {
  private static final int DATE_LENGTH = "2026-05-19".length();

  private MySqlTextParser() {}

  static long unscaled(byte[] text, ColumnType type) {
    long value = 0;
    int digits = 0;
    int scale = 0;
    for (int at = text[0] == '-' ? 1 : 0; at < text.length; at++) {
      if (text[at] == '.') {
        scale = text.length - at - 1;
      } else {
        value = value * 10 + (text[at] - '0');
        digits += digits > 0 || text[at] != '0' ? 1 : 0;
      }
    }
    if (scale > type.scale() || (digits > 0 && digits + type.scale() - scale > type.precision())) {
      throw bad(text, "which " + type + " cannot hold");
    }
    for (; scale < type.scale(); scale++) {
      value *= 10;
    }
    return text[0] == '-' ? -value : value;
  }

  /**
   * Returns days since 1970. Rejects the invalid dates that the server allows: a zero day, month or
   * year, and in some modes day 31 of any month.
   */
  static long day(byte[] text) {
    int year = number(text, 0, 4);
    int month = number(text, 5, 7);
    int day = number(text, 8, 10);
    if (year == 0 || month == 0 || day == 0 || day > Month.of(month).length(Year.isLeap(year))) {
      throw bad(text, "which is not a valid date");
    }
    return LocalDate.of(year, month, day).toEpochDay();
  }

  static long timestamp(byte[] text) {
    return day(text) * TextValues.MICROS_PER_DAY + micros(text, DATE_LENGTH + 1);
  }

  /**
   * MySQL's TIME is also a duration, of up to 838 hours either way. A value outside one day is
   * accepted only if the destination is MySQL too.
   */
  static long time(byte[] text, ColumnType type) {
    long micros = text[0] == '-' ? -micros(text, 1) : micros(text, 0);
    if ((micros < 0 || micros > TextValues.MICROS_PER_DAY)
        && !type.engine().equals(MySqlTypes.ENGINE)) {
      throw bad(text, "which is not a time of day");
    }
    return micros;
  }

  private static long micros(byte[] text, int start) {
    int colon = text[start + 2] == ':' ? start + 2 : start + 3;
    long micros =
        number(text, start, colon) * 3600L
            + number(text, colon + 1, colon + 3) * 60L
            + number(text, colon + 4, colon + 6);
    for (int at = colon + 7; at < colon + 7 + ColumnType.MICROSECONDS; at++) {
      micros = micros * 10 + (at < text.length ? text[at] - '0' : 0);
    }
    return micros;
  }

  private static int number(byte[] text, int start, int end) {
    int number = 0;
    for (int at = start; at < end; at++) {
      number = number * 10 + (text[at] - '0');
    }
    return number;
  }

  /** Rejects encoded surrogates, which the server accepts although they are not valid UTF-8. */
  static byte[] utf8(byte[] text) {
    for (int at = 0; at < text.length - 1; at++) {
      if (text[at] == (byte) 0xED && (text[at + 1] & 0xff) >= 0xA0) {
        throw bad(text, "which is not valid UTF-8");
      }
    }
    return text;
  }

  private static BadValueException bad(byte[] text, String reason) {
    return new BadValueException(new String(text, UTF_8), reason);
  }
}
