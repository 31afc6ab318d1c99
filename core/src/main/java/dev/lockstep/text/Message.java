package dev.lockstep.text;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error or a warning in two forms. The person who runs a command sees the full form. Loki,
 * alerts, pages and the history get the redacted form, which has no row values other than keys.
 *
 * <p>Messages are built as ordinary strings. {@link #sensitive} and {@link #toString} put marker
 * characters around the parts in which the two forms differ, and {@link #of(String)} separates the
 * forms again. {@link LockstepException} and a run's report do that to every text that they are
 * given.
 */
public record Message(String full, String redacted) {
  private static final String WITHHELD = "(withheld)";

  // Unicode reserves these noncharacters for a program's internal use.
  private static final char START = 0xFDD0;
  private static final char MIDDLE = 0xFDD1;
  private static final char END = 0xFDD2;
  private static final char REPLACEMENT = 0xFFFD;

  /** Also matches a part whose end was cut off, so that shortening a text reveals nothing. */
  private static final Pattern MARKED =
      Pattern.compile(
          START + "([^" + MIDDLE + "]*+)(?:" + MIDDLE + "([^" + END + "]*+)" + END + "?)?");

  /** Separates the two forms of a text that may have marks. */
  public static Message of(String text) {
    return new Message(form(text, 1), form(text, 2));
  }

  /** Use this to quote a failure in another message: its {@code getMessage} has no marks. */
  public static Message of(LockstepException failure) {
    return new Message(failure.getMessage(), failure.getRedactedMessage());
  }

  /** Marks text that holds or may hold a row's values, as any text from a library may. */
  public static String sensitive(String text) {
    return new Message(text, WITHHELD).toString();
  }

  private static String form(String text, int group) {
    return MARKED
        .matcher(text)
        .replaceAll(
            part -> Matcher.quoteReplacement(requireNonNullElse(part.group(group), WITHHELD)));
  }

  /** Replaces any marker characters in a text, so that row data cannot be mistaken for markers. */
  static String withoutMarkers(String text) {
    return text.replace(START, REPLACEMENT).replace(MIDDLE, REPLACEMENT).replace(END, REPLACEMENT);
  }

  /** Makes the same change to both forms. */
  public Message map(UnaryOperator<String> change) {
    return new Message(change.apply(full), change.apply(redacted));
  }

  /** This message with nothing but its redacted form. */
  public Message redact() {
    return new Message(redacted, redacted);
  }

  /** Both forms as one marked text, to be made a part of another message. */
  @Override
  public String toString() {
    return full.equals(redacted)
        ? withoutMarkers(full)
        : START + withoutMarkers(full) + MIDDLE + withoutMarkers(redacted) + END;
  }
}
