package dev.lockstep.lake.files.rows;

/** A value of a file, as text. An absent value is a null cell. */
public record Cell(String text, Type type) {
  /** The type that the file format itself gives a value. */
  public enum Type {
    /** The format has no types, as in CSV. */
    UNTYPED,
    /** A string, which may still contain a date. */
    STRING,
    /** A number with a decimal point, and perhaps an exponent. */
    NUMBER,
    /** A boolean, or a date in ISO spelling. */
    BOOLEAN_OR_DATE,
    /** A JSON object or array. */
    NESTED
  }

  /** The text without the spaces around it, no-break ones included. */
  public String trimmed() {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (end > start && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isSpace(char letter) {
    return Character.isWhitespace(letter) || Character.isSpaceChar(letter);
  }
}
