package dev.lockstep.text;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A date or a date and time in ISO 8601 spelling, with a space or a T between them.
 *
 * @param local the time as written; midnight if only a date was
 */
public record IsoTime(LocalDateTime local, Form form, ZoneOffset offset) {
  /** Whether the text had only a date, also a time, or also an offset. */
  public enum Form {
    DATE,
    ZONELESS,
    ZONED
  }

  // The patterns below mean the same to Java and to every engine that runs the merge rules.
  public static final String DATE_PATTERN = "[0-9]{4}-[0-9]{2}-[0-9]{2}";

  /**
   * Matches a time of day that fits in microseconds. Leap seconds are excluded, because an engine
   * would shift them.
   */
  public static final String TIME_PATTERN = "[0-9]{2}:[0-9]{2}(:[0-5][0-9]([.][0-9]{1,6}0*)?)?";

  public static final String TIMESTAMP_PATTERN = DATE_PATTERN + "([ T]" + TIME_PATTERN + ")?";
  public static final String OFFSET_PATTERN = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)";

  private static final Pattern PARTS =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)"
              + "(?:[ T](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)? ?"
              + OFFSET_PATTERN
              + "?)?");

  /** Empty if the text is not such a time, or names one that does not exist. */
  public static Optional<IsoTime> parse(String text) {
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String fraction = requireNonNullElse(parts.group(7), "");
    String offset = parts.group(8);
    try {
      LocalDateTime local =
          LocalDateTime.of(
              number(parts, 1),
              number(parts, 2),
              number(parts, 3),
              number(parts, 4),
              number(parts, 5),
              number(parts, 6),
              Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
      return Optional.of(
          offset != null
              ? new IsoTime(local, Form.ZONED, ZoneOffset.of(offset))
              : new IsoTime(
                  local, parts.group(4) == null ? Form.DATE : Form.ZONELESS, ZoneOffset.UTC));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  /** The time in UTC; a zoneless one is left as written. */
  public LocalDateTime utc() {
    return local.minusSeconds(offset.getTotalSeconds());
  }

  public boolean fitsMicroseconds() {
    return local.equals(local.truncatedTo(ChronoUnit.MICROS));
  }

  /**
   * Formats a time with its seconds, and with a fraction that has no trailing zeros. Such texts
   * sort in time order.
   */
  public static String format(LocalDateTime time) {
    String whole = time.withNano(0) + (time.getSecond() == 0 ? ":00" : "");
    if (time.getNano() == 0) {
      return whole;
    }
    return whole
        + BigDecimal.valueOf(time.getNano(), 9).stripTrailingZeros().toPlainString().substring(1);
  }

  /** In UTC, with a Z. */
  public static String format(Instant time) {
    return format(LocalDateTime.ofInstant(time, ZoneOffset.UTC)) + "Z";
  }
}
