package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a key's whole numbers are all written in one format, such as 1000, 1,000 or 1000.0.
 * With mixed formats, two different codes could become the same key. Not thread-safe.
 */
final class KeyFormat {
  private static final Pattern WHOLE =
      Pattern.compile(
          "(?!-0$)-?([0-9]+)(?:([.,'’\u00A0\u202F])[0-9]{3}(?:\\2[0-9]{3})*)?([.,]0{1,2})?");
  private static final int UNGROUPED_DIGITS = 3;

  /** The thousands separator; null until a number is long enough to have one. */
  private @Nullable String separator;

  /** The zeros after the decimal mark, which pandas writes; null before the first number. */
  private @Nullable String ending;

  KeyFormat(ColumnFacts facts) {
    if (facts.targetKind() != null) {
      separator = facts.keySeparator();
      ending = facts.keyEnding();
    }
  }

  /** Whether a text is a whole number, written like all the others so far. */
  boolean accepts(String text) {
    if (NumberParser.isWhole(text)) {
      return accepts(text.length() > UNGROUPED_DIGITS ? "" : null, "");
    }
    Matcher parts = WHOLE.matcher(text);
    return parts.matches()
        && accepts(
            parts.group(1).length() > UNGROUPED_DIGITS ? "" : parts.group(2),
            requireNonNullElse(parts.group(3), ""));
  }

  private boolean accepts(@Nullable String ownSeparator, String ownEnding) {
    separator = separator == null ? ownSeparator : separator;
    ending = requireNonNullElse(ending, ownEnding);
    return ownEnding.equals(ending) && (ownSeparator == null || ownSeparator.equals(separator));
  }

  boolean hasEnding() {
    return ending != null && !ending.isEmpty();
  }

  void record(ColumnFacts facts) {
    facts.keyFormat(requireNonNullElse(separator, ""), requireNonNullElse(ending, ""));
  }
}
