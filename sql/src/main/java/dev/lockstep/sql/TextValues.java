package dev.lockstep.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Rows;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.text.Json;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Formats {@link Rows} values as text, for the databases that load them so: MySQL and SQLite. */
public final class TextValues {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private TextValues() {}

  /**
   * Returns a limit that rejects dates and timestamps outside the years 1 to 9999, which {@link
   * #of} cannot format. Other kinds have no limit.
   */
  public static ValueLimit calendar(Kind kind, String engine) {
    long unitsPerDay = kind == Kind.DATE ? 1 : MICROS_PER_DAY;
    String reason = "which is outside the years 1 to 9999 that " + engine + " holds";
    return !kind.isDateOrTimestamp()
        ? ValueLimit.NONE
        : new ValueLimit() {
          @Override
          public @Nullable String violation(long value) {
            long day = Math.floorDiv(value, unitsPerDay);
            return day >= FIRST_DAY && day <= LAST_DAY ? null : reason;
          }
        };
  }

  /** Returns a limit that rejects NaN and infinity. */
  public static ValueLimit finite(String engine) {
    return new ValueLimit() {
      @Override
      public @Nullable String violation(double value) {
        return Double.isFinite(value) ? null : "which " + engine + " cannot store as a number";
      }
    };
  }

  /** Returns a limit that rejects the time of day 24:00:00. */
  public static ValueLimit beforeMidnight(String engine) {
    return new ValueLimit() {
      @Override
      public @Nullable String violation(long value) {
        return value < MICROS_PER_DAY ? null : "which is not a time of day in " + engine;
      }
    };
  }

  /**
   * Formats a value of {@link Rows.JavaType#LONG}. Times have no zone, and their fractions have no
   * trailing zeros.
   */
  public static String of(long value, ColumnType type) {
    return switch (type.kind()) {
      case DECIMAL -> BigDecimal.valueOf(value, type.scale()).toPlainString();
      case DATE -> LocalDate.ofEpochDay(value).toString();
      case TIME -> (value < 0 ? "-" : "") + time(Math.abs(value));
      case TIMESTAMP, TIMESTAMPTZ ->
          LocalDate.ofEpochDay(Math.floorDiv(value, MICROS_PER_DAY))
              + " "
              + time(Math.floorMod(value, MICROS_PER_DAY));
      default -> Long.toString(value);
    };
  }

  private static String time(long micros) {
    long seconds = micros / MICROS_PER_SECOND;
    String whole =
        twoDigits(seconds / 3600)
            + ":"
            + twoDigits(seconds / 60 % 60)
            + ":"
            + twoDigits(seconds % 60);
    long fraction = micros % MICROS_PER_SECOND;
    return fraction == 0
        ? whole
        : whole
            + BigDecimal.valueOf(fraction, ColumnType.MICROSECONDS)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
  }

  private static String twoDigits(long number) {
    return (number < 10 ? "0" : "") + number;
  }

  /** Returns the type of a list of scalars that is stored in a column of the given JSON type. */
  public static ColumnType listIn(ColumnType json, Kind element) {
    return new ColumnType(
        Kind.NESTED, 0, 0, json.engine(), json.sqlName(), element, json.castTemplate());
  }

  /**
   * Formats a value of {@link Rows.JavaType#TEXT}. Only lists change: their numbers and booleans
   * are unquoted, except for NaN and infinity, which JSON can hold only as strings.
   */
  public static byte[] of(byte[] value, ColumnType type) {
    Kind element = type.element();
    if (element == null) {
      return value;
    }
    StringJoiner list = new StringJoiner(",", "[", "]");
    for (String item : Json.parseTexts(new String(value, UTF_8))) {
      list.add(item == null ? "null" : item(item, element));
    }
    return list.toString().getBytes(UTF_8);
  }

  private static String item(String text, Kind kind) {
    if (!kind.isNumber() && kind != Kind.BOOLEAN) {
      return Json.write(text);
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan", "-nan" -> "\"NaN\"";
      case "inf", "infinity" -> "\"Infinity\"";
      case "-inf", "-infinity" -> "\"-Infinity\"";
      default -> text;
    };
  }

  /** Returns the value of a decimal column, whichever {@link Rows.JavaType} carries it. */
  public static BigDecimal decimal(Rows rows, int column, ColumnType type) {
    return type.isShortDecimal()
        ? BigDecimal.valueOf(rows.asLong(column), type.scale())
        : new BigDecimal(new String(rows.asBytes(column), UTF_8));
  }
}
