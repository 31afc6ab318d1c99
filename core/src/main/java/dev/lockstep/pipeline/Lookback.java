package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How far behind the saved cursor a run starts: a span of time, or a number. */
public sealed interface Lookback {
  String AMOUNT = "\\d{1,30}(\\.\\d{1,30})?";
  String SPAN = "(\\d{1,9}) ?([smhdw])";

  /** For a date or time cursor. */
  record Span(Duration duration) implements Lookback {}

  /** For a numeric cursor. Zero is also valid for a date or time cursor. */
  record Amount(BigDecimal amount) implements Lookback {}

  static Lookback parse(String text) {
    if (text.matches(AMOUNT)) {
      return new Amount(new BigDecimal(text));
    }
    return new Span(
        duration(text)
            .orElseThrow(
                () ->
                    Errors.usage(
                        "lookback \"%s\" is not understood. Write 30s, 90m, 12h, 3d, 2w or a number.",
                        text)));
  }

  /**
   * Parses a duration such as 12h. The error for a bad one uses the given name of the option or
   * flag.
   */
  static Duration parseDuration(String text, Object name) {
    return text.equals("0")
        ? Duration.ZERO
        : duration(text)
            .orElseThrow(
                () ->
                    Errors.usage(
                        "%s \"%s\" is not understood. Write it like 5s, 10m, 12h or 30d.",
                        name, text));
  }

  private static Optional<Duration> duration(String text) {
    Matcher span = Pattern.compile(SPAN).matcher(text);
    if (!span.matches()) {
      return Optional.empty();
    }
    long count = Long.parseLong(span.group(1));
    return Optional.of(
        switch (span.group(2)) {
          case "s" -> Duration.ofSeconds(count);
          case "m" -> Duration.ofMinutes(count);
          case "h" -> Duration.ofHours(count);
          case "d" -> Duration.ofDays(count);
          default -> Duration.ofDays(7 * count);
        });
  }
}
