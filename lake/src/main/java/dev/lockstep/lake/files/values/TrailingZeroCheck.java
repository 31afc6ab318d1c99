package dev.lockstep.lake.files.values;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.values.TextProfile.ColumnProfile;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Detects codes that look like decimals. A program does not write one number in two ways, so 1.1
 * and 1.10 in a CSV column are two different codes.
 */
record TrailingZeroCheck(TextProfile profile, TypeHints hints) {
  /**
   * Finds numbers in one column and file that differ only in trailing zeros. 0 and 0.00 are
   * allowed.
   */
  private static final String IN_ONE_FILE =
      """
      SELECT DISTINCT ON (place) place, file, min(value), max(value)
      FROM (%s)
      WHERE ltrim(value, '-0.') <> ''
      GROUP BY place, file, CASE WHEN contains(value, '.') THEN rtrim(rtrim(value, '0'), '.') ELSE value END
      HAVING min(value) <> max(value)""";

  /**
   * Returns the new columns that hold codes, among those that look like decimals. Refuses codes in
   * a column that earlier files made numeric.
   */
  List<ColumnProfile> codes(List<ColumnProfile> decimals) {
    List<ColumnProfile> suspects =
        decimals.stream().filter(column -> mayBeCodes(column.facts())).toList();
    List<ColumnProfile> codes = new ArrayList<>();
    profile
        .query(IN_ONE_FILE, suspects.stream().filter(ColumnProfile::unevenlyPadded).toList())
        .forEach(
            row -> {
              ColumnProfile column = profile.columns().get((int) row.number(0));
              if (column.facts().targetKind() != null) {
                throw refusal(column, row.text(1), row.text(2), "\"%s\"", row.text(3));
              }
              codes.add(column);
            });
    suspects.forEach(this::refuseAddedZeros);
    return codes;
  }

  private static boolean mayBeCodes(ColumnFacts facts) {
    return (facts.targetKind() == null || facts.isGuessed(Kind::isNumber))
        && facts.currency().isEmpty()
        && facts.isUsed();
  }

  /**
   * Refuses a value such as 1.10 with more decimal places than any earlier file had, if the table
   * holds 1.1. In a version column it is always refused, because it would sort before 1.9.
   */
  private void refuseAddedZeros(ColumnProfile column) {
    ColumnFacts facts = column.facts();
    int before = facts.places();
    facts.places(column.scale());
    if (before == 0 || column.paddedPlaces() <= before || hints.replacesRows()) {
      return;
    }
    List<TextProfile.Example> padded =
        profile.examples(column, "-?[0-9]+[.][0-9]{%s}0+".formatted(before), ".*[.]0+");
    if (padded.isEmpty() || !(facts.isUndeclaredVersion() || isStored(column, padded))) {
      return;
    }
    for (TextProfile.Example example : padded) {
      if (facts.isUndeclaredVersion() || isStored(column, List.of(example))) {
        String shorter = example.value().replaceFirst("0+$", "");
        throw refusal(
            column, example.file(), example.value(), "earlier files would write \"%s\"", shorter);
      }
    }
  }

  private boolean isStored(ColumnProfile column, List<TextProfile.Example> examples) {
    return hints.hasNumber(
        column.name(), examples.stream().map(found -> new BigDecimal(found.value())).toList());
  }

  private static LockstepException refusal(
      ColumnProfile column, String file, String value, String besides, String other) {
    return Errors.refused(
        "%s has \"%s\" in the column \"%s\", and %s. These may be two codes, but earlier files made it a column of numbers. %s",
        file,
        Words.value(value),
        column.name(),
        besides.formatted(Words.value(other)),
        InferredTypeGuard.CONFIRM_GUESS);
  }
}
