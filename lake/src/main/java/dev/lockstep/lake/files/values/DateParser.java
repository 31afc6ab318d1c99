package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.input.DatePattern;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.IsoTime;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses dates as people write them, with or without a time. The regular expressions must work in
 * both Java and DuckDB.
 *
 * @param format null unless date_format is set
 */
public record DateParser(@Nullable DatePattern format) implements ValueParser {
  /**
   * A month name: ASCII letters and any non-ASCII characters. A repeated Unicode letter class would
   * make DuckDB's regex automaton exceed its memory limit and match forty times slower.
   */
  private static final String NAME = "([^\\x00-@\\[-`{-~]{3,})[.]?";

  private static final String ORDINAL = "(?:st|nd|rd|th|er)?";
  private static final String YEAR_FIRST = "([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?";
  private static final String YEAR_LAST = "([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})";
  private static final String DAY_NAME =
      "([0-9]{1,2})"
          + ORDINAL
          + "(?:[-/. ]|[.] | de )"
          + NAME
          + "(?:[-/ ]|, | de )([0-9]{4})(?: г[.])?";
  private static final String NAME_DAY = NAME + " ([0-9]{1,2})" + ORDINAL + ",? ([0-9]{4})";
  private static final String SHORT_YEAR = "[0-9]{1,2}(?:/[0-9]{1,2}/|-[A-Za-z]{3}-)[0-9]{2}";
  private static final String CLOCK =
      "([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,6})0*)?)?"
          + "(?:[ \u00A0\u202F]?([AaPp])[.]? ?[Mm][.]?)? ?(UTC|GMT|Z|[+-][0-9]{2}(?::?[0-9]{2})?)?";
  private static final String THEN_CLOCK = "(?:T|,? +)" + CLOCK;

  /** A regular expression for every date format that is detected. */
  static final String ANY =
      "(?:%s)(?:%s)?"
          .formatted(
              String.join("|", YEAR_FIRST, YEAR_LAST, DAY_NAME, NAME_DAY, SHORT_YEAR), THEN_CLOCK);

  private static final Pattern SOME_DATE = Pattern.compile(ANY);
  private static final Pattern TIME = Pattern.compile(THEN_CLOCK + "$");
  private static final Pattern YMD = Pattern.compile(YEAR_FIRST);
  private static final Pattern XXY = Pattern.compile(YEAR_LAST);
  private static final Pattern DMY = Pattern.compile(DAY_NAME);
  private static final Pattern MDY = Pattern.compile(NAME_DAY);
  private static final Pattern NO_CENTURY = Pattern.compile(SHORT_YEAR + "(?:" + THEN_CLOCK + ")?");
  private static final int MAX_LENGTH = 80;

  /** How far before its first colon a time may start: the hour and the separator before it. */
  private static final int BEFORE_COLON = 6;

  public static boolean looksLikeDate(String text) {
    return SOME_DATE.matcher(text).matches();
  }

  @Override
  public Option option() {
    return Option.DATE_FORMAT;
  }

  @Override
  public List<Convention> conventions() {
    return format == null
        ? List.of(Convention.DAY_FIRST, Convention.MONTH_FIRST)
        : List.of(Convention.DAY_FIRST);
  }

  @Override
  public @Nullable String normalize(Cell cell, Convention convention) {
    String text = cell.trimmed();
    if (cell.type() == Cell.Type.BOOLEAN_OR_DATE || text.length() > MAX_LENGTH) {
      return IsoTime.parse(text).isPresent() ? text : null;
    }
    String whole = format == null ? null : format.read(text);
    if (whole != null) {
      return whole;
    }
    try {
      Matcher time = TIME.matcher(text);
      boolean timed =
          text.indexOf(':') > 0 && time.find(Math.max(0, text.indexOf(':') - BEFORE_COLON));
      String day = day(timed ? text.substring(0, time.start()) : text, convention);
      return day == null || !timed ? day : day + " " + clock(time);
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }

  private @Nullable String day(String text, Convention convention) {
    String given = format == null ? null : format.read(text);
    if (given != null) {
      return given;
    }
    Matcher parts = YMD.matcher(text);
    if (parts.matches()) {
      return iso(parts, 1, number(parts, 2), 3);
    } else if (parts.usePattern(DMY).matches()) {
      return iso(parts, 3, MonthNames.number(parts.group(2)), 1);
    } else if (parts.usePattern(MDY).matches()) {
      return iso(parts, 3, MonthNames.number(parts.group(1)), 2);
    } else if (format == null && parts.usePattern(XXY).matches()) {
      return convention == Convention.DAY_FIRST
          ? iso(parts, 3, number(parts, 2), 1)
          : iso(parts, 3, number(parts, 1), 2);
    }
    return null;
  }

  private static @Nullable String iso(Matcher parts, int yearGroup, int month, int dayGroup) {
    return month < 1 || month > 12
        ? null
        : LocalDate.of(number(parts, yearGroup), month, number(parts, dayGroup)).toString();
  }

  private static String clock(Matcher time) {
    int hour = number(time, 1);
    String half = time.group(5);
    if (half != null) {
      if (hour > 12) {
        throw new DateTimeException("no such hour");
      }
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    LocalTime seconds = LocalTime.of(hour, number(time, 2), number(time, 3));
    String zone = requireNonNullElse(time.group(6), "");
    return seconds
        + (seconds.getSecond() == 0 ? ":00" : "")
        + (time.group(4) == null ? "" : "." + time.group(4))
        + (zone.equals("UTC") || zone.equals("GMT") ? "Z" : zone);
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
  }

  @Override
  public boolean isUnambiguous(Cell cell) {
    return YMD.matcher(cell.text()).lookingAt();
  }

  @Override
  public Optional<Convention> configured() {
    return Optional.ofNullable(format).map(DatePattern::order);
  }

  /**
   * Dates with points almost always have the day first. That is not assumed if the column's earlier
   * files have no recorded facts.
   */
  @Override
  public boolean defaultApplies(Cell cell, RowFile file, ColumnFacts column) {
    return column.isRecorded() && !style(cell).isEmpty();
  }

  @Override
  public String style(Cell cell) {
    return cell.trimmed().lastIndexOf('.', 2) > 0 ? "." : "";
  }

  @Override
  public boolean needsOption(Cell cell) {
    return format == null && NO_CENTURY.matcher(cell.trimmed()).matches();
  }

  @Override
  public String suggestedOptions(Cell cell) {
    String mark = cell.trimmed().replaceFirst("(?s)[0-9]+(.).*", "$1");
    if (!needsOption(cell)) {
      return "dd/MM/yyyy or MM/dd/yyyy".replace("/", mark);
    }
    return (mark.equals("-") ? "dd-MMM-yy" : "dd/MM/yy or MM/dd/yy")
        + ", which reads years as 1969 to 2068";
  }
}
