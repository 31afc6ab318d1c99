package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.files.values.TextProfile.ColumnProfile;
import dev.lockstep.lake.files.values.TextProfile.ValueClass;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.util.Optional;
import java.util.regex.Pattern;

/** Builds the warning for a column whose inferred type may not be what was meant. */
final class TypeWarnings {
  private static final Pattern QUANTITY =
      Pattern.compile("-?[0-9][0-9.,]*\\h?%|-?[0-9]+[.,][0-9]+\\h?\\p{L}{1,3}");

  private static final Pattern DATE_NAME =
      Pattern.compile("(?is)(.*[_ ])?(date|day|fecha|datum)([_ ].*)?|.*[_ ](on|at)");
  private static final Pattern SERIAL = Pattern.compile("[345][0-9]{4}([.][0-9]+)?");

  private TypeWarnings() {}

  static Optional<String> about(ColumnProfile column, Kind kind) {
    return reason(column, kind)
        .map(
            doubt ->
                "The column \"%s\" is read as %s"
                    .formatted(column.name(), doubt.formatted(Words.value(column.oddest()))));
  }

  /** The end of the warning, with a %s for the column's least regular value. */
  private static Optional<String> reason(ColumnProfile column, Kind kind) {
    String oddest = requireNonNullElse(column.oddest(), "");
    if (kind.isNumber()
        && DATE_NAME.matcher(column.name()).matches()
        && SERIAL.matcher(oddest).matches()) {
      return Optional.of(
          "numbers, though %s may be a spreadsheet's count of days. If so, format the cells as dates.");
    } else if (kind != Kind.TEXT) {
      return Optional.empty();
    }
    boolean few =
        column.odd() > 0 && 2 * column.odd() < column.values() && !oddest.matches("0[0-9]+");
    if (few || QUANTITY.matcher(oddest).matches()) {
      return Optional.of(
          "text, because \"%s\" is not a plain number or date. If it should not be, fix such values, or set types and on_bad_value.");
    }
    return column.has(ValueClass.TEXT)
        ? Optional.empty()
        : Optional.of(
            "text, though it has values such as \"%s\": the file stores them as text, or no one type holds them all. If it should not be, set types.");
  }
}
