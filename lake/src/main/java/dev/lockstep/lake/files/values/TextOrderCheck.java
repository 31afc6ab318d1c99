package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.values.TextProfile.ColumnProfile;
import dev.lockstep.lake.files.values.TextProfile.ValueClass;
import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.util.List;

/**
 * Refuses a version or cursor column whose text would sort differently from the values it
 * represents.
 */
record TextOrderCheck(TextProfile profile, TypeHints hints) {
  /** Dates that do not start with the year, releases such as 1.10.2, and times outside UTC. */
  private static final String MISORDERED =
      String.join(
          "|",
          "\\s*[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{1,4}([ ,T].*)?",
          IsoTime.DATE_PATTERN + "[ T][0-9:.]+ ?[-+][0-9:]*[1-9][0-9:]*");

  private static final String ISO_START = "(?s)" + IsoTime.DATE_PATTERN + ".*";

  /** Checks a column, given the kind of its values in this batch. */
  void check(ColumnProfile column, Kind kind) {
    ColumnFacts facts = column.facts();
    Kind stored = requireNonNullElse(facts.targetKind(), kind);
    if (stored == Kind.TEXT && facts.isUndeclaredVersion()) {
      refuseTextVersion(column);
    } else if (kind == Kind.TEXT
        && (stored.isNumber() || stored.isDateOrTimestamp())
        && column.has(ValueClass.TEXT)
        && hints.isCursor(column.name())) {
      refuseTextCursor(column, stored);
    }
  }

  private void refuseTextVersion(ColumnProfile column) {
    boolean mostlySpelled =
        column.has(ValueClass.NON_STANDARD)
            && (!column.has(ValueClass.TEXT) || 2 * column.odd() < column.values());
    List<TextProfile.Example> misordered = profile.examples(column, MISORDERED, "");
    if (misordered.isEmpty() && mostlySpelled) {
      misordered = profile.examples(column, DateParser.ANY, ISO_START);
    }
    if (!misordered.isEmpty()) {
      throw Errors.refused(
          "The version column \"%s\" is text, and %s has values such as \"%s\". These do not sort correctly as text, so an older row could win. If they are dates, set date_format or fix the values that are not valid dates, and alter the column if the table has it as text. If text order is correct, give it the type text with types.",
          column.name(), misordered.get(0).file(), Words.value(misordered.get(0).value()));
    }
  }

  private void refuseTextCursor(ColumnProfile column, Kind stored) {
    String readable = stored.isNumber() ? NumberParser.PLAIN : ISO_START;
    List<TextProfile.Example> odd = profile.examples(column, "(?s).+", readable);
    if (!odd.isEmpty()) {
      throw Errors.refused(
          "%s has \"%s\" in the column \"%s\", which is the cursor and holds %s. Fix the value.",
          odd.get(0).file(),
          Words.value(odd.get(0).value()),
          column.name(),
          stored.isNumber() ? "numbers" : "times");
    }
  }
}
