package dev.lockstep.lake.files.values;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.util.regex.Pattern;

/**
 * Refuses values that a column's inferred type would accept, but that would have led to a different
 * type if they had been in the first file.
 */
record InferredTypeGuard(ColumnFacts facts) {
  /** The next step when a file contradicts the type that earlier files suggested. */
  static final String CONFIRM_GUESS =
      "If that type is right, confirm it with types. Otherwise alter the column to text, or load into a new table with types.";

  /** The other words that destinations would take for a boolean. */
  private static final Pattern LIKE_BOOLEAN =
      Pattern.compile("(?i)[tfyn]|yes|no|on|off|[-+]?[0-9.]+");

  private static final Pattern ZONED = Pattern.compile(":[0-9.]+(Z|[-+][0-9:]+)$");

  void refuseBooleanSynonym(RowFile file, Cell cell, long line) {
    if (facts.isGuessed(kind -> kind == Kind.BOOLEAN)
        && LIKE_BOOLEAN.matcher(cell.trimmed()).matches()) {
      throw refusal(file, cell, line, "is neither true nor false", "booleans");
    }
  }

  /**
   * Refuses a mix of times with and without a zone. Within one file the mix makes the column text,
   * but across files it would silently shift the times.
   */
  void refuseMixedTimeZones(DateParser dateParser, RowFile file, Cell cell, long line) {
    boolean zoned = facts.isGuessed(kind -> kind == Kind.TIMESTAMPTZ);
    if (!facts.isGuessed(Kind::isDateOrTimestamp)
        || (!zoned && dateParser.format() == null && isPlainlyLocal(cell.trimmed()))) {
      return;
    }
    String plain = dateParser.normalize(cell, Convention.DAY_FIRST);
    plain = plain == null ? dateParser.normalize(cell, Convention.MONTH_FIRST) : plain;
    if (plain != null && ZONED.matcher(plain).find() != zoned) {
      throw refusal(
          file,
          cell,
          line,
          zoned ? "has no time zone" : "has a time zone",
          zoned ? "times with a zone" : "times without one");
    }
  }

  /**
   * A quick test that avoids parsing most values twice: a value has no zone if it has no colon, or
   * only digits, colons and points after the first.
   */
  private static boolean isPlainlyLocal(String text) {
    int colon = text.indexOf(':');
    for (int at = colon < 0 ? text.length() : colon; at < text.length(); at++) {
      if ("0123456789:.".indexOf(text.charAt(at)) < 0) {
        return false;
      }
    }
    return true;
  }

  LockstepException refusal(RowFile file, Cell cell, long line, String cause, String guess) {
    return Errors.refused(
        "%s: \"%s\" in the column \"%s\" %s, but earlier files made it a column of %s. %s",
        file.location(line), Words.value(cell.text()), facts.name(), cause, guess, CONFIRM_GUESS);
  }
}
