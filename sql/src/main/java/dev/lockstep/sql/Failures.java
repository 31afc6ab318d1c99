package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Message;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.Words;

/** The wording that the drivers' failures share. */
public final class Failures {
  public static final String CHECK_DATA =
      "Mend that row in the source, or the destination's constraint, and run again.";
  public static final String CHECK_SQL =
      "Check the SQL in the table's options: query, where, scope and the conditions.";

  private static final int LONGEST = 600;

  private Failures() {}

  /**
   * "Place: the engine's words. The next step."
   *
   * @param said an engine quotes values in many of its errors, and a trigger may say anything, so
   *     the redacted form must hold only words that are known to be free of them
   */
  public static LockstepException of(
      LockstepException.Kind kind, Object place, Message said, String nextStep, Throwable cause) {
    return new LockstepException(
        kind,
        (Secrets.mask(place.toString()) + ": " + said.map(Failures::sentence) + " " + nextStep)
            .strip(),
        cause);
  }

  private static String sentence(String said) {
    // A URL that is cut before its at sign would no longer show where its password is.
    String words = Words.shorten(Secrets.mask(said.strip().replaceAll("\\s+", " ")), LONGEST);
    return words.endsWith(".") || words.endsWith("?") ? words : words + ".";
  }

  /** Words that are known to quote no value of a row. */
  public static Message harmless(String said) {
    return new Message(said, said);
  }

  /** Words that may quote a value. Their redacted form gives the error's code in their place. */
  public static Message withheld(String said, Object code) {
    return new Message(said, "Error " + code + ", whose text is withheld");
  }
}
