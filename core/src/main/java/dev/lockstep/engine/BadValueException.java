package dev.lockstep.engine;

/**
 * Signals a value that cannot be copied from one engine to another. An accessor of {@link Rows}
 * throws it and stays usable. {@link ValidatedRows} catches it, and either fails with the column
 * and key or replaces the value with NULL.
 */
public final class BadValueException extends RuntimeException {
  private final String value;

  /** The reason is a clause that follows the value in a message, as in "which is no date". */
  public BadValueException(String value, String reason) {
    super(reason, null, false, false);
    this.value = value;
  }

  /** The whole value as text, with any NUL character spelled out. */
  public String value() {
    return value.replace("\0", "\\0");
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
