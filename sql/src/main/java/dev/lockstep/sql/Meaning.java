package dev.lockstep.sql;

import static dev.lockstep.LockstepException.Kind.FAILED;
import static dev.lockstep.LockstepException.Kind.LOCKED;
import static dev.lockstep.LockstepException.Kind.REFUSED;
import static dev.lockstep.LockstepException.Kind.TRANSIENT;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Message;

/**
 * Classifies a database error: its kind, and what the user should do next. The constants cover the
 * errors that all servers have in common.
 */
public record Meaning(LockstepException.Kind kind, String nextStep) {
  public static final Meaning LOST =
      new Meaning(TRANSIENT, "Check the connection: that the server is up and reachable.");
  public static final Meaning CONFLICT =
      new Meaning(TRANSIENT, "Another program is writing the same rows.");
  public static final Meaning CROWDED =
      new Meaning(TRANSIENT, "Run fewer --threads, or allow more connections.");
  public static final Meaning BLOCKED =
      new Meaning(LOCKED, "Another session blocks the table; run again later.");
  public static final Meaning BAD_LOGIN = new Meaning(FAILED, "Check the user and the password.");
  public static final Meaning NO_DATABASE =
      new Meaning(FAILED, "Create the database, or correct its name in the URL.");
  public static final Meaning NO_PRIVILEGE =
      new Meaning(FAILED, "Grant that privilege to the user in the URL.");
  public static final Meaning DISK_FULL =
      new Meaning(FAILED, "Free some disk space; the next run finishes the job.");
  public static final Meaning BAD_SQL = new Meaning(FAILED, Failures.CHECK_SQL);
  public static final Meaning BAD_DATA = new Meaning(REFUSED, Failures.CHECK_DATA);
  public static final Meaning UNKNOWN = new Meaning(FAILED, "");

  /** Builds the failure with {@link Failures#of}. */
  public LockstepException failure(Object place, Message said, Throwable cause) {
    return Failures.of(kind, place, said, nextStep, cause);
  }
}
