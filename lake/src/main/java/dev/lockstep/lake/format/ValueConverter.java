package dev.lockstep.lake.format;

import dev.lockstep.engine.Dialect;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import java.util.List;

/**
 * Builds SQL that converts a primitive value in a Parquet file to the table's type. If the
 * conversion would not be exact, the SQL raises an error, but only in a statement that reads the
 * column.
 *
 * @param file SQL for the name of the row's file
 * @param column the top-level column that contains the value
 * @param allowsJulianDates false if the table's other readers ignore the writer's calendar
 */
public record ValueConverter(
    Dialect dialect, String file, String column, boolean allowsJulianDates) {
  /** The first day of the Gregorian calendar. */
  static final String FIRST_GREGORIAN_DAY = "1582-10-15";

  /** Before this day, Java's old and new time APIs give a time zone different offsets. */
  static final String FIRST_UNAMBIGUOUS_DAY = "1900-01-01";

  private static final List<String> MICROSECOND_TIMESTAMPS =
      List.of("TIMESTAMP", "TIMESTAMP WITH TIME ZONE");

  /** Returns SQL that raises an error. The reason completes the sentence "the column x …". */
  String refusal(String reason) {
    return DuckDbEngine.refusal(
        file + " || " + dialect.literal(": the column \"" + column + "\" " + reason));
  }

  private String refusedIf(String condition, String reason, String otherwise) {
    return "CASE WHEN %s THEN %s ELSE %s END".formatted(condition, refusal(reason), otherwise);
  }

  String of(Field wanted, Field held, String value) {
    Decoding.Rule rule = (Decoding.Rule) held.physical().decoding();
    if (rule.isInterval() && !wanted.plainType().equals(held.plainType())) {
      // The Delta or Iceberg schema decides what the integer means, whatever the footer says.
      return converted(wanted, "BIGINT", value);
    }
    return converted(wanted, held.plainType(), decoded(rule, held.plainType(), value));
  }

  private String decoded(Decoding.Rule rule, String type, String value) {
    return switch (rule) {
      case NONE -> value;
      case JULIAN ->
          allowsJulianDates ? fromJulian(type, value) : notBefore(FIRST_GREGORIAN_DAY, value);
      case UNKNOWN_CALENDAR ->
          notBefore(type.equals("DATE") ? FIRST_GREGORIAN_DAY : FIRST_UNAMBIGUOUS_DAY, value);
      case MONTHS -> "to_months(" + value + ")";
      case SECONDS -> microseconds(value, 1_000_000);
      case MILLISECONDS -> microseconds(value, 1_000);
      case MICROSECONDS -> "to_microseconds(" + value + ")";
      case NANOSECONDS ->
          refusedIf(
              value + " % 1000 <> 0",
              "holds a duration with digits below a microsecond, which an interval cannot hold. Round it, or export it as a number.",
              "to_microseconds(" + value + " // 1000)");
    };
  }

  private String microseconds(String value, long perUnit) {
    return refusedIf(
        "%1$s NOT BETWEEN -%2$s AND %2$s".formatted(value, Long.MAX_VALUE / perUnit),
        "holds a duration that is too long for an interval. Export it as a number.",
        "to_microseconds(%s * %s)".formatted(value, perUnit));
  }

  /**
   * Keeps the year, month and day that the Julian calendar gives the value. The calendars drift
   * apart by three days in four centuries, counted from the Julian 0000-03-01, which is 719,470
   * days before 1970.
   */
  private static String fromJulian(String type, String value) {
    String days = "(CAST(" + value + " AS DATE) - DATE '1970-01-01' + 719470)";
    String shift =
        "CAST(2 - floor(%1$s / 36525) + floor(%1$s / 146100) AS INTEGER)".formatted(days);
    return "CASE WHEN %1$s < '%2$s' THEN %1$s + %3$s ELSE %1$s END"
        .formatted(
            value,
            FIRST_GREGORIAN_DAY,
            type.equals("DATE") ? shift : "to_hours(24 * " + shift + ")");
  }

  private String notBefore(String day, String value) {
    return refusedIf(
        value + " < '" + day + "'",
        "holds a value before %s in the legacy calendar of Spark or Hive, which engines read differently. Write the file again with Spark's datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED, or leave the column out with exclude_columns."
            .formatted(day),
        value);
  }

  /**
   * Converts between text and bytes with encode and decode, because a cast would add or interpret
   * escapes.
   */
  private String converted(Field wanted, String from, String value) {
    String to = wanted.plainType();
    String mismatch =
        "holds a %s value that does not fit the table's type, %s. Write the file again with that type."
            .formatted(from, to);
    if (from.equals(to)) {
      return value;
    } else if (from.equals("BLOB") && to.equals("VARCHAR")) {
      return refusedIf(
          "%1$s IS NOT NULL AND TRY(decode(%1$s)) IS NULL".formatted(value),
          mismatch,
          "decode(" + value + ")");
    } else if (from.equals("VARCHAR") && to.equals("BLOB")) {
      return "encode(" + value + ")";
    } else if (from.startsWith("DECIMAL") && to.equals("DOUBLE")) {
      // DuckDB's direct cast is not always the nearest double.
      String nearest = "CAST(CAST(" + value + " AS VARCHAR) AS DOUBLE)";
      // A large whole number may print like a double that is another number.
      return refusedIf(
          "TRY_CAST(CAST(%1$s AS VARCHAR) AS %2$s) IS DISTINCT FROM %3$s OR (%1$s = trunc(%1$s) AND TRY_CAST(%1$s AS HUGEINT) <> CAST(%3$s AS HUGEINT))"
              .formatted(nearest, from, value),
          mismatch,
          nearest);
    }
    // A column that was typed as text only because it had no values may hold empty strings.
    return cast(
        wanted, from, from.equals("VARCHAR") ? "nullif(" + value + ", '')" : value, mismatch);
  }

  private String cast(Field wanted, String from, String value, String mismatch) {
    String to = wanted.plainType();
    String cast = Projection.absent(wanted, value);
    return holdsAll(to, from)
        ? cast
        : refusedIf(
            "TRY_CAST(TRY_CAST(%1$s AS %2$s) AS %3$s) IS DISTINCT FROM %1$s"
                .formatted(value, to, from),
            mismatch,
            cast);
  }

  /** True if the cast can never lose a value. TIMESTAMP_NS only covers the years 1677 to 2262. */
  private static boolean holdsAll(String to, String from) {
    return to.equals("VARCHAR")
        || (MICROSECOND_TIMESTAMPS.contains(from) && MICROSECOND_TIMESTAMPS.contains(to))
        || (!to.equals("TIMESTAMP_NS")
            && FieldUnion.wider(from, to).filter(to::equals).isPresent());
  }
}
