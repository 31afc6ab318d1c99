package dev.lockstep.sql.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.engine.Rows;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Reads and writes numbers, times and UUIDs in PostgreSQL's binary COPY format. */
final class BinaryValues {
  /** The signature, the flags and the length of the header's extension. */
  static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  /** PostgreSQL's epoch, 2000-01-01, in days since 1970. */
  private static final int EPOCH_DAYS = 10_957;

  private static final long EPOCH_MICROS = EPOCH_DAYS * 86_400_000_000L;

  // A numeric is a count of base-10000 digits, the weight of the first, a sign, a scale, the
  // digits.
  private static final int BASE_DIGITS = 4;
  private static final short NEGATIVE = 0x4000;
  private static final long[] POWERS = new long[19];

  static {
    POWERS[0] = 1;
    for (int i = 1; i < POWERS.length; i++) {
      POWERS[i] = POWERS[i - 1] * 10;
    }
  }

  private BinaryValues() {}

  static long readDate(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return days > 0 ? Rows.INFINITY : Rows.MINUS_INFINITY;
    }
    return (long) days + EPOCH_DAYS;
  }

  static int writeDate(long days) {
    if (isInfinite(days)) {
      return days > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }
    return Math.toIntExact(days - EPOCH_DAYS);
  }

  /**
   * Converts to microseconds since 1970. Throws {@link ArithmeticException} for the last 30 of
   * PostgreSQL's 294,276 years, which then overflow a long.
   */
  static long readTimestamp(long micros) {
    return isInfinite(micros) ? micros : Math.addExact(micros, EPOCH_MICROS);
  }

  static long writeTimestamp(long micros) {
    return isInfinite(micros) ? micros : Math.subtractExact(micros, EPOCH_MICROS);
  }

  private static boolean isInfinite(long value) {
    return value == Rows.INFINITY || value == Rows.MINUS_INFINITY;
  }

  /**
   * Reads a numeric of at most 18 digits as an unscaled long. Throws {@link ArithmeticException}
   * for NaN.
   */
  static long readUnscaled(ByteBuffer row, int at, int scale) {
    int digits = row.getShort(at);
    int weight = row.getShort(at + 2);
    short sign = row.getShort(at + 4);
    if (sign != 0 && sign != NEGATIVE) {
      throw new ArithmeticException("NaN");
    }
    long value = 0;
    for (int i = 0; i < digits; i++) {
      int power = (weight - i) * BASE_DIGITS + scale;
      long digit = row.getShort(at + 8 + 2 * i);
      value += power >= 0 ? digit * POWERS[power] : digit / POWERS[-power];
    }
    return sign == NEGATIVE ? -value : value;
  }

  static byte[] writeNumeric(BigDecimal number) {
    int scale = Math.max(0, number.scale());
    int fractionGroups = (scale + BASE_DIGITS - 1) / BASE_DIGITS;
    String text = number.abs().movePointRight(fractionGroups * BASE_DIGITS).toPlainString();
    int groups = (text.length() + BASE_DIGITS - 1) / BASE_DIGITS;
    ByteBuffer out = ByteBuffer.allocate(8 + 2 * groups);
    out.putShort((short) groups).putShort((short) (groups - fractionGroups - 1));
    out.putShort(number.signum() < 0 ? NEGATIVE : 0).putShort((short) scale);
    for (int end = text.length() - (groups - 1) * BASE_DIGITS;
        out.hasRemaining();
        end += BASE_DIGITS) {
      out.putShort((short) Integer.parseInt(text, Math.max(0, end - BASE_DIGITS), end, 10));
    }
    return out.array();
  }

  static byte[] writeUuid(String text) {
    return HexFormat.of().parseHex(text.replace("-", ""));
  }

  static String readInterval(ByteBuffer row, int at) {
    return row.getInt(at + 12)
        + " months "
        + row.getInt(at + 8)
        + " days "
        + row.getLong(at)
        + " microseconds";
  }

  static byte[] writeInterval(String text) {
    String[] words = text.split(" ");
    return ByteBuffer.allocate(16)
        .putLong(Long.parseLong(words[4]))
        .putInt(Integer.parseInt(words[2]))
        .putInt(Integer.parseInt(words[0]))
        .array();
  }
}
