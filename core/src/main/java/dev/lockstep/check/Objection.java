package dev.lockstep.check;

/**
 * A reason why a check cannot pass, beyond the rows that it counted. {@link Objections} finds them.
 *
 * @param fails whether the verdict is FAIL rather than WARN
 * @param message tells the user the cause and the next step
 */
record Objection(boolean fails, String message) {
  @SuppressWarnings("AnnotateFormatMethod")
  static Objection warning(String format, Object... values) {
    return new Objection(false, format.formatted(values));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static Objection failure(String format, Object... values) {
    return new Objection(true, format.formatted(values));
  }
}
