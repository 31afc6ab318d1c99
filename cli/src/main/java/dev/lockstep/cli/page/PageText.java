package dev.lockstep.cli.page;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.StringJoiner;

/** Formats times, durations and counts for the page, the same way in every locale. */
final class PageText {
  static final String NOTHING = "–";

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final String UNITS = "kMBT";

  private PageText() {}

  static String time(Instant time) {
    return TIME.format(time);
  }

  /**
   * Formats a duration such as "3 h 5 min". A future time, from another host's clock, counts as
   * now.
   */
  static String since(Instant time, Instant now) {
    Duration span = Duration.between(time, now);
    if (span.toMinutes() < 1) {
      return "under 1 min";
    } else if (span.toHours() < 1) {
      return span.toMinutes() + " min";
    } else if (span.toDays() < 1) {
      return span.toHours() + " h" + part(span.toMinutesPart(), "min");
    }
    return span.toDays() + " d" + part(span.toHoursPart(), "h");
  }

  private static String part(int amount, String unit) {
    return amount == 0 ? "" : " " + amount + " " + unit;
  }

  /** Formats a number with at most three digits, such as "4.4M". */
  static String brief(long number) {
    BigDecimal rounded = new BigDecimal(number, new MathContext(3));
    int thousands = Math.min(UNITS.length(), (rounded.precision() - rounded.scale() - 1) / 3);
    String digits = rounded.movePointLeft(3 * thousands).stripTrailingZeros().toPlainString();
    return thousands == 0 ? digits : digits + UNITS.charAt(thousands - 1);
  }

  static String lower(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  static String differences(TableCheck check) {
    if (check.verdict() == TableCheck.Verdict.ERROR) {
      return "not compared";
    }
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("none");
    add(parts, check.orphans(), check.orphans() == 1 ? "orphan" : "orphans");
    add(parts, check.missing(), "missing");
    add(parts, check.stale(), "stale");
    add(parts, check.duplicates(), check.duplicates() == 1 ? "duplicate" : "duplicates");
    add(parts, check.pending(), "pending");
    add(parts, check.skipped(), "skipped");
    add(parts, check.unloadedFiles(), check.unloadedFiles() == 1 ? "new file" : "new files");
    return parts + (check.healed() > 0 ? "; " + Words.number(check.healed()) + " healed" : "");
  }

  static String outcome(SyncResult run) {
    if (run.status() != SyncResult.Status.OK) {
      return lower(run.status());
    }
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("no change");
    add(parts, run.inserted(), "inserted");
    add(parts, run.updated(), "updated");
    add(parts, run.deleted(), "deleted");
    return parts.toString();
  }

  private static void add(StringJoiner parts, long count, String what) {
    if (count > 0) {
      parts.add(Words.number(count) + " " + what);
    }
  }
}
