package dev.lockstep.sql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.text.IsoTime;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import java.util.Locale;

/**
 * Converts a driver's Java values for {@link Rows}, and throws {@link BadValueException} if that is
 * not exact.
 */
public final class JdbcValues {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1_000;

  private JdbcValues() {}

  /** Formats a value, independently of the locale and time zone. */
  static String text(Object value) {
    if (value instanceof BadValueException bad) {
      return bad.value();
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
    } else if (value instanceof LocalDateTime time) {
      return IsoTime.format(time);
    } else if (value instanceof OffsetDateTime time) {
      return IsoTime.format(time.toInstant());
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    return value.toString();
  }

  /**
   * Truncates a time to microseconds only if its declared type is finer, because the run has then
   * already warned about that.
   */
  public static long asLong(Object value, ColumnType declared, ColumnType as) {
    try {
      return switch (as.kind()) {
        case BOOLEAN -> within(value, whole(value), 0, 1);
        case SMALLINT -> within(value, whole(value), Short.MIN_VALUE, Short.MAX_VALUE);
        case INTEGER -> within(value, whole(value), Integer.MIN_VALUE, Integer.MAX_VALUE);
        case BIGINT -> whole(value);
        case DECIMAL -> decimal(value, as).unscaledValue().longValueExact();
        default -> time(value, declared, as.kind());
      };
    } catch (ArithmeticException e) {
      throw badValue(value);
    }
  }

  private static long whole(Object value) {
    if (value instanceof Integer || value instanceof Long || value instanceof Short) {
      return ((Number) value).longValue();
    }
    return value instanceof Boolean flag ? (flag ? 1 : 0) : number(value).longValueExact();
  }

  private static long within(Object value, long number, long least, long greatest) {
    if (number < least || number > greatest) {
      throw badValue(value);
    }
    return number;
  }

  private static BigDecimal number(Object value) {
    if (value instanceof BigDecimal number) {
      return number;
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(number.toString());
    }
    throw badValue(value);
  }

  private static BigDecimal decimal(Object value, ColumnType as) {
    BigDecimal number = number(value);
    if (as.precision() == 0) {
      return number;
    }
    BigDecimal scaled = number.setScale(as.scale(), RoundingMode.DOWN);
    if (scaled.compareTo(number) != 0 || scaled.precision() > as.precision()) {
      throw badValue(value);
    }
    return scaled;
  }

  private static long time(Object value, ColumnType declared, Kind as) {
    if (as == Kind.DATE && value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    }
    long seconds;
    if (as == Kind.TIME && value instanceof LocalTime time) {
      seconds = time.toSecondOfDay();
    } else if (as == Kind.TIMESTAMP && value instanceof LocalDateTime time) {
      seconds = time.toEpochSecond(ZoneOffset.UTC);
    } else if (as == Kind.TIMESTAMPTZ && value instanceof OffsetDateTime time) {
      seconds = time.toEpochSecond();
    } else {
      throw badValue(value);
    }
    long nanos = ((TemporalAccessor) value).getLong(ChronoField.NANO_OF_SECOND);
    if (nanos % NANOS_PER_MICRO != 0 && declared.precision() <= ColumnType.MICROSECONDS) {
      throw badValue(value);
    }
    return Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), nanos / NANOS_PER_MICRO);
  }

  public static double asDouble(Object value, ColumnType as) {
    if (value instanceof Float single) {
      return single.doubleValue();
    }
    double number = value instanceof Double own ? own : number(value).doubleValue();
    boolean exact =
        value instanceof Double
            || (Double.isFinite(number)
                // A large whole number may print like a double that is another number.
                && (number == Math.rint(number)
                            ? new BigDecimal(number)
                            : BigDecimal.valueOf(number))
                        .compareTo(number(value))
                    == 0);
    if (!exact || (as.kind() == Kind.REAL && (float) number != number && !Double.isNaN(number))) {
      throw badValue(value);
    }
    return number;
  }

  public static byte[] asBytes(Object value, ColumnType declared, ColumnType as) {
    if (as.kind() == Kind.BYTES) {
      if (value instanceof byte[] bytes) {
        return bytes;
      }
      throw badValue(value);
    }
    String text;
    if (declared.kind() == Kind.DECIMAL && declared.precision() == 0) {
      // This type has no fixed scale, so a driver may return 1.50 for 1.5.
      text = text(number(value).stripTrailingZeros());
    } else {
      text = text(as.kind() == Kind.DECIMAL ? decimal(value, as) : value);
    }
    return utf8(declared.kind() == Kind.UUID ? text.toLowerCase(Locale.ROOT) : text);
  }

  /** Encodes text, and rejects an unpaired surrogate, which Java would silently encode as "?". */
  private static byte[] utf8(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        throw new BadValueException(
            new String(text.getBytes(UTF_8), UTF_8), "which is not valid Unicode");
      }
    }
    return text.getBytes(UTF_8);
  }

  private static BadValueException badValue(Object value) {
    return new BadValueException(text(value), "which the column's declared type does not hold");
  }
}
