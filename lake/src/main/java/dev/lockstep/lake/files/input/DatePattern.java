package dev.lockstep.lake.files.input;

import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.IsoEra;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The value of date_format. Thread-safe.
 *
 * @param order null unless the pattern starts with the day's or the month's number
 */
public record DatePattern(DateTimeFormatter formatter, @Nullable Convention order) {
  /** As in POSIX, 69 to 99 are years of the 1900s, and 00 to 68 of the 2000s. */
  private static final int FIRST_SHORT_YEAR = 1969;

  /** Matches a two-digit year outside quotes, that is, with an even number of quotes after it. */
  private static final String SHORT_YEAR = "(?<![yu])(?:yy|uu)(?![yu])(?=[^']*(?:'[^']*'[^']*)*$)";

  private static final ZonedDateTime TRIAL =
      ZonedDateTime.of(2026, 11, 25, 15, 0, 0, 0, ZoneOffset.UTC);

  /**
   * Refuses a pattern that would lose part of a date, such as dd/mm/yyyy, where mm means minutes.
   */
  public static DatePattern of(String pattern) {
    // Between separators, dd and MM take one digit as well.
    String lenient = pattern.replaceAll("(?<![A-Za-z])([dMHh])\\1(?![A-Za-z])", "$1");
    try {
      DatePattern made =
          new DatePattern(
              builder(lenient)
                  .parseDefaulting(ChronoField.ERA, IsoEra.CE.getValue())
                  .toFormatter(Locale.ENGLISH)
                  .withResolverStyle(ResolverStyle.STRICT),
              lenient.matches("d\\WM\\W.*")
                  ? Convention.DAY_FIRST
                  : lenient.matches("M\\Wd\\W.*") ? Convention.MONTH_FIRST : null);
      String letters = pattern.replaceAll("'[^']*'", "");
      String expected = letters.matches("(?s).*[HhKkms].*") ? "2026-11-25T15:00:00" : "2026-11-25";
      String read = made.read(made.formatter.format(TRIAL));
      if (read != null && read.startsWith(expected) && !letters.matches("(?s).*[DY%].*")) {
        return made;
      }
    } catch (IllegalArgumentException | DateTimeException unusable) {
      // An invalid pattern gets the same error as an incomplete one, below.
    }
    throw Errors.usage(
        "date_format \"%s\" does not describe a complete date. Write dd for the day, MM or MMM for the month and yyyy for the year, as in dd/MM/yyyy; a time is HH:mm:ss.",
        pattern);
  }

  private static DateTimeFormatterBuilder builder(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    String[] parts = pattern.split(SHORT_YEAR, 2);
    builder.appendPattern(parts[0]);
    return parts.length == 1
        ? builder
        : builder
            .appendValueReduced(ChronoField.YEAR_OF_ERA, 2, 2, FIRST_SHORT_YEAR)
            .appendPattern(parts[1]);
  }

  /** The text in ISO spelling; null if it does not follow the pattern. */
  public @Nullable String read(String text) {
    try {
      ParsePosition position = new ParsePosition(0);
      if (formatter.parseUnresolved(text, position) == null
          || position.getIndex() < text.length()) {
        return null;
      }
      TemporalAccessor parts = formatter.parse(text);
      LocalDate day = LocalDate.from(parts);
      LocalTime time = parts.query(TemporalQueries.localTime());
      ZoneId zone = parts.query(TemporalQueries.zone());
      if (time == null) {
        return day.toString();
      }
      return zone == null
          ? IsoTime.format(day.atTime(time))
          : IsoTime.format(ZonedDateTime.from(parts).toInstant());
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }
}
