package dev.lockstep.lake.files.csv;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.lake.files.values.ColumnFacts;
import dev.lockstep.lake.files.values.NormalizedCopy;
import dev.lockstep.lake.files.values.TableFacts;
import dev.lockstep.lake.files.values.TextProfile;
import dev.lockstep.lake.files.values.TextProfile.ColumnProfile;
import dev.lockstep.lake.files.values.TextProfile.ValueClass;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * The fast path: DuckDB reads CSV files directly if a {@link NormalizedCopy} would give the same
 * rows and no warnings.
 */
public record DirectCsvScan(List<RowFile> files, TableFacts facts, FileSettings settings) {
  /** Profiles the files and records the facts that they show. Returns empty if they need a copy. */
  public Optional<TextProfile> profile(DuckDbEngine engine) {
    if (settings.dateFormat() != null || settings.decimalMark() == Convention.COMMA) {
      return Optional.empty();
    }
    List<String> names = Sql.each(facts.columns(), ColumnFacts::name);
    Optional<TextProfile> profile;
    try {
      profile =
          CsvFiles.of(files)
              .map(
                  csv ->
                      new TextProfile(
                          engine,
                          csv.textRelation(names, engine.dialect()),
                          facts.columns(),
                          csv.irregularRowCondition(
                              names.subList(0, files.get(0).names().size()), engine.dialect())))
              .filter(
                  found ->
                      !found.hasIrregularRow() && found.columns().stream().allMatch(this::isPlain));
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      // The copy accepts some files that DuckDB rejects, such as those with mixed line ends. For
      // the rest, such as invalid UTF-8, it reports the faulty line.
      return Optional.empty();
    }
    profile.ifPresent(
        found -> found.columns().stream().filter(column -> !isText(column)).forEach(this::record));
    return profile;
  }

  private static boolean isText(ColumnProfile column) {
    Kind bound = column.facts().targetKind();
    return bound == null
        ? column.has(ValueClass.TEXT)
        : !TextProfile.isInferred(bound) && !bound.isFloat();
  }

  private boolean isPlain(ColumnProfile column) {
    return isText(column)
        || (!column.has(ValueClass.NON_STANDARD)
            && (!column.has(ValueClass.TEXT) || column.facts().targetKind() == Kind.BOOLEAN)
            && fitsGuess(column)
            && hasUnambiguousPoints(column));
  }

  private static boolean fitsGuess(ColumnProfile column) {
    ColumnFacts facts = column.facts();
    if (facts.isGuessed(kind -> kind == Kind.TIMESTAMPTZ)) {
      return column.hasOnly(ValueClass.TIMESTAMPTZ);
    } else if (facts.isGuessed(kind -> kind == Kind.BOOLEAN)) {
      return column.hasOnly(ValueClass.BOOLEAN);
    }
    if (facts.isGuessedWholeKey()) {
      return column.hasOnly(ValueClass.NUMBER)
          && (facts.keySeparator() + facts.keyEnding()).isEmpty();
    } else if (facts.isKey() && facts.targetKind() == null) {
      // Keys that all end in .0 are whole numbers.
      return !column.has(ValueClass.FRACTION);
    }
    return !(facts.isGuessed(Kind::isDateOrTimestamp) && column.has(ValueClass.TIMESTAMPTZ));
  }

  /** Whether each point in the column's numbers is beyond doubt a decimal point. */
  private boolean hasUnambiguousPoints(ColumnProfile column) {
    if (settings.decimalMark() != null
        || !(column.has(ValueClass.FRACTION) || column.has(ValueClass.AMBIGUOUS))) {
      return true;
    }
    RowFile first = files.get(0);
    return facts.followed(List.of(Convention.COMMA), null).isEmpty()
        && files.stream().allMatch(file -> file.layout().equals(first.layout()))
        && (column.has(ValueClass.FRACTION)
            || column.facts().conventions().follows(Convention.POINT, first.layout())
            || (first.impliesDecimalPoint() && column.facts().allowsDefaultPoint()));
  }

  private void record(ColumnProfile column) {
    String layout = files.get(0).layout();
    if (settings.decimalMark() != null) {
      if (column.has(ValueClass.FRACTION) || column.has(ValueClass.AMBIGUOUS)) {
        column.facts().conventions().recordOption(Convention.POINT, layout);
      }
      return;
    }
    if (column.has(ValueClass.FRACTION)) {
      column.facts().conventions().recordProof(Convention.POINT, layout);
    }
    if (column.has(ValueClass.AMBIGUOUS)
        && (files.size() > 1 || !column.has(ValueClass.FRACTION))) {
      column.facts().conventions().recordAssumption(Convention.POINT, layout);
    }
  }
}
