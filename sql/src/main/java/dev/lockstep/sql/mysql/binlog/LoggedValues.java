package dev.lockstep.sql.mysql.binlog;

import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Prints the decimals and times of a row image. No date class is used for the fields, because the
 * servers allow values such as 2025-00-10 and -838:59:59.
 */
final class LoggedValues {
  private static final int GROUP_DIGITS = 9;

  private LoggedValues() {}

  /**
   * A decimal is stored as groups of nine digits, counted from the point. Its first bit is set if
   * it is positive, and otherwise all bits are inverted.
   */
  static String decimal(LoggedColumn column, byte[] value) {
    boolean negative = value[0] >= 0;
    byte[] plain = value.clone();
    plain[0] ^= (byte) 0x80;
    for (int i = 0; negative && i < plain.length; i++) {
      plain[i] = (byte) ~plain[i];
    }
    Bytes groups = new Bytes(plain);
    StringBuilder text = new StringBuilder(negative ? "-0" : "0");
    int whole = column.size() - column.scale();
    group(text, groups, whole % GROUP_DIGITS);
    for (int i = 0; i < whole / GROUP_DIGITS; i++) {
      group(text, groups, GROUP_DIGITS);
    }
    text.append(column.scale() > 0 ? "." : "");
    for (int left = column.scale(); left > 0; left -= GROUP_DIGITS) {
      group(text, groups, Math.min(left, GROUP_DIGITS));
    }
    return text.toString();
  }

  private static void group(StringBuilder text, Bytes groups, int digits) {
    if (digits > 0) {
      text.append(padded(groups.bigEndian(LoggedColumn.decimalBytes(digits)), digits));
    }
  }

  static String date(Bytes value) {
    long bits = value.littleEndian(3);
    return day(bits >> 9, bits >> 5 & 15, bits & 31);
  }

  /** A time is one signed number, with the fraction in its last bytes. */
  static String time(LoggedColumn column, Bytes value) {
    int fractionBits = 8 * column.fractionBytes();
    long signed = value.bigEndian(3 + column.fractionBytes()) - (1L << (23 + fractionBits));
    long bits = Math.abs(signed);
    return (signed < 0 ? "-" : "")
        + clock(bits >> fractionBits)
        + fraction(column, bits & ((1L << fractionBits) - 1));
  }

  static String datetime(LoggedColumn column, Bytes value) {
    long bits = value.bigEndian(5) - (1L << 39);
    long months = bits >> 22;
    return day(months / 13, months % 13, bits >> 17 & 31)
        + " "
        + clock(bits & 0x1ffff)
        + fraction(column, value.bigEndian(column.fractionBytes()));
  }

  /** Prints the time in UTC, which is the zone of the source's session. */
  static String timestamp(LoggedColumn column, Bytes value) {
    long seconds = value.bigEndian(4);
    long fraction = value.bigEndian(column.fractionBytes());
    if (seconds == 0 && fraction == 0) {
      return "0000-00-00 00:00:00";
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    return time.toLocalDate()
        + " "
        + clock(time.getHour() << 12 | time.getMinute() << 6 | time.getSecond())
        + fraction(column, fraction);
  }

  private static String day(long year, long month, long day) {
    return padded(year, 4) + "-" + padded(month, 2) + "-" + padded(day, 2);
  }

  private static String clock(long bits) {
    return padded(bits >> 12, 2) + ":" + padded(bits >> 6 & 63, 2) + ":" + padded(bits & 63, 2);
  }

  private static String fraction(LoggedColumn column, long digits) {
    return column.size() == 0 ? "" : "." + padded(digits, 2 * column.fractionBytes());
  }

  private static String padded(long number, int digits) {
    String text = Long.toString(number);
    return "0".repeat(Math.max(0, digits - text.length())) + text;
  }
}
