package dev.lockstep.command.check;

/**
 * A reason why a check cannot pass, beyond the rows that it counted. {@link CheckIssues} finds
 * them.
 *
 * @param fails whether the verdict is FAIL rather than WARN
 * @param message tells the user the cause and the next step
 */
record CheckIssue(boolean fails, String message) {
  @SuppressWarnings("AnnotateFormatMethod")
  static CheckIssue warning(String format, Object... values) {
    return new CheckIssue(false, format.formatted(values));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static CheckIssue failure(String format, Object... values) {
    return new CheckIssue(true, format.formatted(values));
  }
}
