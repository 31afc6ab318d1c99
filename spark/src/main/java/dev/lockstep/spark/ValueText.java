package dev.lockstep.spark;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lockstep.text.IsoTime;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Formats Spark values as text exactly as DuckDB does. Saved state contains such text and its
 * digests, and text columns receive it, so the two engines must agree on every character.
 */
final class ValueText {
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile("(?is)|null|\\s.*|.+\\s|.*[\"'(),:=\\[\\]{}].*");
  private static final Pattern BEFORE_CHRIST =
      Pattern.compile("(\\d{4,6})(-\\d\\d-\\d\\d) \\(BC\\)(.*)");
  private static final Pattern BYTE =
      Pattern.compile("\\\\x(\\p{XDigit}{2})|[\\p{ASCII}&&[^\\\\]]");

  private ValueText() {}

  /** Formats a value that is in Spark's internal representation. */
  static String of(Object value, DataType type) {
    if (type instanceof ArrayType list) {
      ArrayData items = (ArrayData) value;
      return joined("[", items.numElements(), i -> item(items, i, list.elementType()), "]");
    } else if (type instanceof MapType map) {
      MapData entries = (MapData) value;
      return joined(
          "{",
          entries.numElements(),
          i ->
              item(entries.keyArray(), i, map.keyType())
                  + "="
                  + item(entries.valueArray(), i, map.valueType()),
          "}");
    } else if (type instanceof StructType struct) {
      return joined(
          "{",
          struct.size(),
          i ->
              quoted(struct.fields()[i].name())
                  + ": "
                  + item((InternalRow) value, i, struct.fields()[i].dataType()),
          "}");
    } else if (type instanceof DecimalType decimal) {
      String digits =
          ((Decimal) value).toJavaBigDecimal().setScale(decimal.scale()).toPlainString();
      return decimal.precision() == decimal.scale() ? digits.replace("0.", ".") : digits;
    } else if (value instanceof Double number) {
      return floating(
          NumberOutput.toString(number, true), digits -> digits.doubleValue() == number);
    } else if (value instanceof Float number) {
      return isTie(number)
          ? of(number.doubleValue(), DataTypes.DoubleType)
          : floating(NumberOutput.toString(number, true), digits -> digits.floatValue() == number);
    } else if (value instanceof byte[] bytes) {
      return joinedBytes(bytes);
    } else if (type.equals(DataTypes.DateType)) {
      int days = (Integer) value;
      return Math.abs(days) == Integer.MAX_VALUE
          ? infinity(days)
          : date(LocalDate.ofEpochDay(days));
    } else if (type.equals(DataTypes.TimestampType) || type.equals(DataTypes.TimestampNTZType)) {
      return timestamp((Long) value, type.equals(DataTypes.TimestampType) ? "+00" : "");
    }
    return value.toString();
  }

  private static String joined(String start, int count, IntFunction<String> item, String end) {
    return IntStream.range(0, count).mapToObj(item).collect(joining(", ", start, end));
  }

  private static String item(SpecializedGetters items, int at, DataType type) {
    if (items.isNullAt(at)) {
      return "NULL";
    }
    String text = of(items.get(at, type), type);
    boolean nested =
        type instanceof ArrayType || type instanceof MapType || type instanceof StructType;
    return !nested && NEEDS_QUOTES.matcher(text).matches() ? quoted(text) : text;
  }

  private static String quoted(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  /**
   * Formats a float as DuckDB does. Java's shortest form has at least two digits, even where one
   * digit would parse back to the same value.
   */
  private static String floating(String shortest, Predicate<BigDecimal> isExact) {
    if (shortest.matches("NaN|-?Infinity|-?0\\.0")) {
      return shortest.toLowerCase(Locale.ROOT).replace("infinity", "inf");
    }
    BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
    BigDecimal digit = number.round(new MathContext(1));
    number = isExact.test(digit) ? digit : number;
    int exponent = number.precision() - number.scale() - 1;
    if (exponent >= -4 && exponent < 16) {
      return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
    }
    return String.format(
        Locale.ROOT, "%se%+03d", number.scaleByPowerOfTen(-exponent).toPlainString(), exponent);
  }

  /**
   * True if two shortest decimal forms are equally close to the float, or if the shortest is
   * equally close to a neighbouring float. DuckDB formats such a float as a double.
   */
  private static boolean isTie(float number) {
    float size = Math.abs(number);
    if (size == 0 || !Float.isFinite(size)) {
      return false;
    }
    BigDecimal exact = new BigDecimal(size);
    BigDecimal roomBelow = new BigDecimal((size - Math.nextDown(size)) / 2.0);
    BigDecimal roomAbove = new BigDecimal(Math.ulp(size) / 2.0);
    for (int digits = 1; ; digits++) {
      BigDecimal below = exact.subtract(exact.round(new MathContext(digits, RoundingMode.DOWN)));
      BigDecimal above = exact.round(new MathContext(digits, RoundingMode.UP)).subtract(exact);
      int low = below.compareTo(roomBelow);
      int high = above.compareTo(roomAbove);
      if (low <= 0 || high <= 0) {
        int nearer = high > 0 ? -1 : low > 0 ? 1 : below.compareTo(above);
        return nearer == 0 ? below.signum() != 0 : (nearer < 0 ? low : high) == 0;
      }
    }
  }

  private static String joinedBytes(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte one : bytes) {
      if (one >= ' ' && one <= '~' && "\\'\"".indexOf(one) < 0) {
        text.append((char) one);
      } else {
        text.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits(one));
      }
    }
    return text.toString();
  }

  private static String infinity(long sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }

  private static String date(LocalDate date) {
    int year = date.getYear();
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d%s",
        year > 0 ? year : 1 - year,
        date.getMonthValue(),
        date.getDayOfMonth(),
        year > 0 ? "" : " (BC)");
  }

  private static String timestamp(long micros, String zone) {
    if (Math.abs(micros) == Long.MAX_VALUE) {
      return infinity(micros);
    }
    LocalDateTime time = DateTimeUtils.microsToLocalDateTime(micros);
    return date(time.toLocalDate()) + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + zone;
  }

  /**
   * Parses what Spark's casts cannot: bytes, infinity and BC dates. Returns null for any other
   * text.
   */
  static @Nullable Object parse(String text, DataType type) {
    if (type.equals(DataTypes.BinaryType)) {
      return parseBytes(text);
    }
    boolean isDate = type.equals(DataTypes.DateType);
    if (text.matches("-?infinity")) {
      int sign = text.startsWith("-") ? -1 : 1;
      return isDate ? (Object) (sign * Integer.MAX_VALUE) : (Object) (sign * Long.MAX_VALUE);
    }
    Matcher old = BEFORE_CHRIST.matcher(text);
    // Parse with the leap year 2000, in which every month and day is valid.
    Optional<IsoTime> time =
        old.matches() ? IsoTime.parse("2000" + old.group(2) + old.group(3)) : Optional.empty();
    if (time.isEmpty()) {
      return null;
    }
    LocalDateTime moment =
        time.get()
            .local()
            .withYear(1 - Integer.parseInt(old.group(1)))
            .minusSeconds(time.get().offset().getTotalSeconds());
    return isDate
        ? (Object) (int) moment.toLocalDate().toEpochDay()
        : (Object) DateTimeUtils.localDateTimeToMicros(moment);
  }

  private static byte @Nullable [] parseBytes(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Matcher next = BYTE.matcher(text);
    for (int at = 0; at < text.length(); at = next.end()) {
      if (!next.region(at, text.length()).lookingAt()) {
        return null;
      }
      bytes.write(next.group(1) == null ? text.charAt(at) : Integer.parseInt(next.group(1), 16));
    }
    return bytes.toByteArray();
  }
}
