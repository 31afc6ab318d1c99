package dev.lockstep.lake.files;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.files.TextSurvey.Findings;
import dev.lockstep.lake.files.TextSurvey.Look;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * The fast path: DuckDB reads CSV files directly if a {@link PlainCopy} would give the same rows
 * and no warnings.
 */
record InPlaceReading(List<RowFile> files, TableFacts facts, FileSettings settings) {
  /** Profiles the files and records the facts that they show. Returns empty if they need a copy. */
  Optional<TextSurvey> survey(DuckDbEngine engine) {
    if (settings.dateFormat() != null || settings.decimalMark() == Convention.COMMA) {
      return Optional.empty();
    }
    List<String> names = Sql.each(facts.columns(), ColumnFacts::name);
    Optional<TextSurvey> survey;
    try {
      survey =
          CsvFiles.of(files)
              .map(
                  csv ->
                      new TextSurvey(
                          engine,
                          csv.texts(names, engine.dialect()),
                          facts.columns(),
                          csv.irregular(
                              names.subList(0, files.get(0).names().size()), engine.dialect())))
              .filter(
                  found ->
                      !found.hasIrregularRow() && found.columns().stream().allMatch(this::isPlain));
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      // The copy accepts some files that DuckDB rejects, such as those with mixed line ends. For
      // the rest it reports the faulty line.
      return Optional.empty();
    }
    survey.ifPresent(
        found -> found.columns().stream().filter(column -> !isText(column)).forEach(this::record));
    return survey;
  }

  private static boolean isText(Findings column) {
    Kind bound = column.facts().bound();
    return bound == null
        ? column.has(Look.TEXT)
        : !TextSurvey.isInferred(bound) && !bound.isFloat();
  }

  private boolean isPlain(Findings column) {
    return isText(column)
        || (!column.has(Look.SPELLED)
            && (!column.has(Look.TEXT) || column.facts().bound() == Kind.BOOLEAN)
            && fitsGuess(column)
            && hasSettledPoints(column));
  }

  private static boolean fitsGuess(Findings column) {
    ColumnFacts facts = column.facts();
    if (facts.isGuessed(kind -> kind == Kind.TIMESTAMPTZ)) {
      return column.hasOnly(Look.TIMESTAMPTZ);
    } else if (facts.isGuessed(kind -> kind == Kind.BOOLEAN)) {
      return column.hasOnly(Look.BOOLEAN);
    }
    if (facts.isGuessedWholeKey()) {
      return column.hasOnly(Look.NUMBER) && (facts.keySeparator() + facts.keyEnding()).isEmpty();
    } else if (facts.isKey() && facts.bound() == null) {
      // Keys that all end in .0 are whole numbers.
      return !column.has(Look.FRACTION);
    }
    return !(facts.isGuessed(Kind::isDateOrTimestamp) && column.has(Look.TIMESTAMPTZ));
  }

  /** Whether each point in the column's numbers is beyond doubt a decimal point. */
  private boolean hasSettledPoints(Findings column) {
    if (settings.decimalMark() != null
        || !(column.has(Look.FRACTION) || column.has(Look.DOUBTFUL))) {
      return true;
    }
    RowFile first = files.get(0);
    return facts.followed(List.of(Convention.COMMA), null).isEmpty()
        && files.stream().allMatch(file -> file.layout().equals(first.layout()))
        && (column.has(Look.FRACTION)
            || column.facts().conventions().follows(Convention.POINT, first.layout())
            || (first.impliesDecimalPoint() && column.facts().admitsCustomaryPoint()));
  }

  private void record(Findings column) {
    String layout = files.get(0).layout();
    if (settings.decimalMark() != null) {
      if (column.has(Look.FRACTION) || column.has(Look.DOUBTFUL)) {
        column.facts().conventions().settle(Convention.POINT, layout);
      }
      return;
    }
    if (column.has(Look.FRACTION)) {
      column.facts().conventions().show(Convention.POINT, layout);
    }
    if (column.has(Look.DOUBTFUL) && (files.size() > 1 || !column.has(Look.FRACTION))) {
      column.facts().conventions().assume(Convention.POINT, layout);
    }
  }
}
