package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.json.JsonFile;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a column's numbers from values that only look like them: codes, amounts in a second
 * currency, and keys in a second format. Not thread-safe.
 */
final class NumberColumn {
  private static final Pattern ZERO_FRACTION = Pattern.compile("[.]0+$");
  private static final Pattern WHOLE = Pattern.compile(NumberParser.WHOLE);

  /** A double holds every whole number of this many digits. */
  private static final int SAFE_DIGITS = 15;

  /** Text that a destination would cast to a number instead of treating it as a bad value. */
  private static final Pattern CASTABLE = Pattern.compile("-?(0|[1-9][0-9]*)([.][0-9]*)?");

  private final ColumnFacts facts;
  private final NumberParser numberParser;
  private final boolean guessed;

  /** Null unless the column is a key that is, or may be, guessed to be whole numbers. */
  private final @Nullable KeyFormat keyFormat;

  private String currency;
  private @Nullable RowFile firstWithCurrency;

  NumberColumn(ColumnFacts facts, NumberParser numberParser) {
    this.facts = facts;
    this.numberParser = numberParser;
    this.guessed = facts.isGuessed(Kind::isNumber);
    this.currency = facts.currency().orElse("");
    boolean wholeKey = facts.isGuessedWholeKey() || (facts.isKey() && facts.targetKind() == null);
    this.keyFormat = wholeKey ? new KeyFormat(facts) : null;
  }

  /**
   * Whether a value is a number. Refuses a value that the stored column would misread.
   *
   * @param resembles whether it parses as a number
   */
  boolean accepts(RowFile file, Cell cell, long line, boolean resembles) {
    if (!resembles && (keyFormat == null || !CASTABLE.matcher(cell.trimmed()).matches())) {
      return false;
    } else if (!isCode(cell)) {
      return acceptsCurrency(file, cell, line);
    } else if (guessed
        && (!facts.toleratesBadValues() || CASTABLE.matcher(cell.trimmed()).matches())) {
      String guess = keyFormat == null ? "numbers" : "whole numbers that are written differently";
      throw new InferredTypeGuard(facts).refusal(file, cell, line, "may be a code", guess);
    }
    return false;
  }

  /**
   * Whether a value is a code. Keys are tested more strictly, so that two never become one number.
   */
  private boolean isCode(Cell cell) {
    if (cell.type() == Cell.Type.NUMBER) {
      return false;
    } else if (keyFormat != null) {
      return NumberParser.isCode(cell) || !keyFormat.accepts(cell.trimmed());
    }
    return NumberParser.isCode(cell) || (facts.isKey() && NumberParser.hasExponent(cell));
  }

  private boolean acceptsCurrency(RowFile file, Cell cell, long line) {
    String sign = NumberParser.currency(cell.trimmed());
    if (sign.isEmpty() || sign.equals(currency)) {
      return true;
    } else if (currency.isEmpty()) {
      currency = sign;
      firstWithCurrency = file;
      return true;
    } else if (facts.targetKind() != null && facts.isUsed()) {
      throw Errors.refused(
          "%s: \"%s\" in the column \"%s\" is in another currency than the column's other values (%s), and a number would lose that. Export the currency as a column of its own, or load into a new table with the type text.",
          file.location(line), Words.value(cell.text()), facts.name(), currency);
    }
    return false;
  }

  /**
   * Records the key format and the currency, once all the column's values are known to be numbers.
   */
  void record(RowFile file, FileWarnings warnings) {
    if (keyFormat != null) {
      keyFormat.record(facts);
    }
    if (file.equals(firstWithCurrency) && facts.isUsed()) {
      facts.currency(currency);
      warnings.add(
          "currency " + facts.name(),
          file.file(),
          "%s: the column \"%s\" is read as numbers, without their sign %s."
              .formatted(file.file().path(), facts.name(), currency));
    }
  }

  /**
   * Whether a number has an exponent, or is a workbook's, which keeps all its numbers as doubles.
   */
  private static boolean isFloat(RowFile file, Cell cell) {
    return (cell.type() == Cell.Type.NUMBER && !(file instanceof JsonFile))
        || NumberParser.EXPONENT.matcher(cell.text()).find();
  }

  /**
   * The value as a standard number. A code stays as written, so the destination treats it as a bad
   * value.
   */
  String normalize(RowFile file, Cell cell, long line, Convention convention) {
    boolean code = guessed ? isCode(cell) : facts.isKey() && NumberParser.hasExponent(cell);
    String plain = code ? null : numberParser.normalize(cell, convention);
    Kind target = facts.targetKind();
    if (plain != null && target != null && target.isFloat() && isFloat(file, cell)) {
      // 6.02e23 means the nearest float, while its 24 digits would have to fit exactly.
      return new BigDecimal(plain).stripTrailingZeros().toString();
    }
    if (plain != null && plain.length() > SAFE_DIGITS && WHOLE.matcher(plain).matches()) {
      facts.noteLargeNumber(isFloat(file, cell));
    }
    if (plain != null && facts.isKey() && plain.indexOf('.') >= 0) {
      // 1.0 is the key 1 if the format types it as a number, or if every key has that ending.
      if (cell.type() == Cell.Type.NUMBER || (keyFormat != null && keyFormat.hasEnding())) {
        plain = ZERO_FRACTION.matcher(plain).replaceFirst("");
      }
      if (facts.isGuessedWholeKey() && plain.contains(".")) {
        throw new InferredTypeGuard(facts)
            .refusal(file, cell, line, "may be a code", "whole numbers");
      }
    }
    return requireNonNullElse(plain, cell.text());
  }
}
