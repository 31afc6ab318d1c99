package dev.lockstep.sql;

import dev.lockstep.LockstepException;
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

  /** "Place: the engine's words. The next step." */
  public static LockstepException of(
      LockstepException.Kind kind, Object place, String said, String nextStep, Throwable cause) {
    // A URL that is cut before its at sign would no longer show where its password is.
    String words = Words.shorten(Secrets.mask(said.strip().replaceAll("\\s+", " ")), LONGEST);
    String ending = words.endsWith(".") || words.endsWith("?") ? " " : ". ";
    return new LockstepException(
        kind, (Secrets.mask(place.toString()) + ": " + words + ending + nextStep).strip(), cause);
  }
}
