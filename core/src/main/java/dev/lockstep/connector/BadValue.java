package dev.lockstep.connector;

/**
 * A value that cannot make the journey between two engines. An accessor of {@link Rows} throws it
 * and stays usable; {@link ScreenedRows} adds the column and the key, or sets the value aside.
 */
public final class BadValue extends RuntimeException {
  private final String value;

  /** The reason goes on from the value, as in "which is no date". */
  public BadValue(String value, String reason) {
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
