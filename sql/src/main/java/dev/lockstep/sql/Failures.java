package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Message;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.Words;

/** Builds the messages for JDBC failures, in the same form for every database. */
public final class Failures {
  public static final String CHECK_DATA =
      "Fix that row in the source, or change the destination's constraint, and run again.";
  public static final String CHECK_SQL =
      "Check the SQL in the table's options: query, where, scope and the conditions.";

  private static final int MAX_LENGTH = 600;

  private Failures() {}

  /**
   * Builds a failure that reads "Place: the database's message. The next step."
   *
   * @param message the database's message. Many errors quote row values, and a trigger can raise
   *     any text, so its redacted form must contain only text that is known to be free of values.
   */
  public static LockstepException of(
      LockstepException.Kind kind,
      Object place,
      Message message,
      String nextStep,
      Throwable cause) {
    return new LockstepException(
        kind,
        (Secrets.mask(place.toString()) + ": " + message.map(Failures::sentence) + " " + nextStep)
            .strip(),
        cause);
  }

  private static String sentence(String message) {
    // Mask before shortening: the password of a URL that is cut off before its "@" would not be
    // recognized.
    String words = Words.shorten(Secrets.mask(message.strip().replaceAll("\\s+", " ")), MAX_LENGTH);
    return words.endsWith(".") || words.endsWith("?") ? words : words + ".";
  }

  /** Wraps a database message that is known to quote no row values, and so needs no redaction. */
  public static Message harmless(String message) {
    return new Message(message, message);
  }

  /** Wraps a database message that may quote row values. Its redacted form gives only the code. */
  public static Message withheld(String message, Object code) {
    return new Message(message, "Error " + code + ", whose text is withheld");
  }

  /**
   * Withholds a message unless its SQLSTATE class quotes no row values: connections, logins, and
   * syntax or access errors.
   */
  public static Message bySqlState(String message, String state) {
    return state.matches("(08|28|42).*") ? harmless(message) : withheld(message, state);
  }
}
