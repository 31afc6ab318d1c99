package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.input.FileSettings;
import dev.lockstep.lake.files.input.FileWarnings;
import dev.lockstep.lake.files.json.JsonFile;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.text.Json;
import dev.lockstep.types.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what one column holds from all its values in a batch, and then converts them to the
 * standard form: a decimal point and ISO dates. A file that proves its own convention is read by
 * it.
 */
final class ColumnNormalizer {
  /** What the column's values are taken for. */
  private enum Content {
    NUMBERS,
    DATES,
    BOOLEANS,
    JSON,
    TEXT
  }

  private final ColumnFacts facts;
  private final @Nullable Kind targetKind;
  private final NumberParser numberParser;
  private final DateParser dateParser;
  private final NumberColumn numbers;
  private final InferredTypeGuard typeGuard;
  private final Map<RowFile, LocaleDetector> numberDetectors = new HashMap<>();
  private final Map<RowFile, LocaleDetector> dateDetectors = new HashMap<>();
  private final Map<RowFile, Convention> conventions = new HashMap<>();
  private boolean allNumbers;
  private boolean allDates;
  private boolean allBooleans;
  private boolean allStrings = true;
  private boolean allBlank = true;
  private boolean nested;
  private boolean strings;
  private boolean asWritten;

  ColumnNormalizer(ColumnFacts facts, FileSettings settings) {
    this.facts = facts;
    this.targetKind = facts.targetKind();
    this.numberParser = new NumberParser(settings.decimalMark());
    this.dateParser = new DateParser(settings.dateFormat());
    this.numbers = new NumberColumn(facts, numberParser);
    this.typeGuard = new InferredTypeGuard(facts);
    this.allNumbers = targetKind == null || targetKind.isNumber();
    this.allDates = targetKind == null || targetKind.isDateOrTimestamp();
    this.allBooleans = targetKind == null || targetKind == Kind.BOOLEAN;
  }

  ColumnFacts facts() {
    return facts;
  }

  String name() {
    return facts.name();
  }

  /**
   * Examines one value. If the column's kind is already fixed, a value that does not fit it is left
   * for the destination to handle.
   */
  void observe(RowFile file, Cell cell, long line) {
    nested |= cell.type() == Cell.Type.NESTED;
    strings |= cell.type() == Cell.Type.STRING;
    if (!(allNumbers || allDates || allBooleans) || cell.trimmed().isEmpty()) {
      return;
    }
    allBlank = false;
    // A spreadsheet keeps 12,5 as text when its own decimal mark is the other one.
    allStrings &=
        cell.type() == Cell.Type.STRING && (file instanceof JsonFile || !cell.text().contains(","));
    if (allNumbers) {
      boolean fits = detector(numberDetectors, numberParser, file).observe(cell, line);
      allNumbers = numbers.accepts(file, cell, line, fits) || targetKind != null;
    }
    if (allDates) {
      boolean fits = detector(dateDetectors, dateParser, file).observe(cell, line);
      allDates = fits || targetKind != null;
      if (fits) {
        typeGuard.refuseMixedTimeZones(dateParser, file, cell, line);
      }
    }
    typeGuard.refuseBooleanSynonym(file, cell, line);
    if (allBooleans && targetKind == null) {
      allBooleans =
          cell.trimmed().equalsIgnoreCase("true") || cell.trimmed().equalsIgnoreCase("false");
    }
  }

  private LocaleDetector detector(
      Map<RowFile, LocaleDetector> known, ValueParser parser, RowFile file) {
    return known.computeIfAbsent(file, first -> new LocaleDetector(parser, file, facts));
  }

  /**
   * Frees the detectors of a file that gave no evidence, since a batch may have thousands of files.
   */
  void finishFile(RowFile file) {
    for (Map<RowFile, LocaleDetector> known : List.of(numberDetectors, dateDetectors)) {
      known.computeIfPresent(file, (same, detector) -> detector.hasNoEvidence() ? null : detector);
    }
  }

  /**
   * A column that mixes nested values and strings is text, because JSON would quote the strings.
   */
  private Content content() {
    if (targetKind == Kind.JSON || (targetKind == null && nested && !strings)) {
      return Content.JSON;
    } else if (asWritten || (allBlank && targetKind == null)) {
      return Content.TEXT;
    } else if (allDates) {
      return Content.DATES;
    } else if (allStrings && targetKind == null) {
      return Content.TEXT;
    }
    return allNumbers ? Content.NUMBERS : allBooleans ? Content.BOOLEANS : Content.TEXT;
  }

  private @Nullable LocaleDetector detector(RowFile file) {
    return content() == Content.NUMBERS
        ? numberDetectors.get(file)
        : content() == Content.DATES ? dateDetectors.get(file) : null;
  }

  private ValueParser parser() {
    return content() == Content.NUMBERS ? numberParser : dateParser;
  }

  /** Adds what a file shows to the facts, once every value has been seen. */
  void record(RowFile file, TableFacts table, FileWarnings warnings) {
    LocaleDetector detector = detector(file);
    if (detector != null) {
      detector.record(table);
    }
    if (content() == Content.NUMBERS || content() == Content.DATES) {
      parser()
          .configured()
          .ifPresent(convention -> facts.conventions().recordOption(convention, file.layout()));
    }
    if (content() == Content.NUMBERS) {
      numbers.record(file, warnings);
    }
  }

  /** Chooses a file's convention once all files are recorded. Refuses an ambiguous file. */
  void decide(
      RowFile file, List<ColumnNormalizer> columns, TableFacts table, FileWarnings warnings) {
    LocaleDetector detector = detector(file);
    if (detector != null) {
      Stream<LocaleDetector> neighbours =
          columns.stream()
              .filter(other -> other.content() == content())
              .map(other -> other.detector(file))
              .filter(Objects::nonNull);
      conventions.put(file, detector.decide(neighbours, table, warnings));
    }
  }

  /** Turns conversion off for this column, and returns whether that changes its output. */
  boolean keepAsWritten() {
    Content before = content();
    asWritten = true;
    return content() != before;
  }

  /**
   * The column's kind, if it is already decided and must not be inferred from the converted text.
   */
  Optional<Kind> fixedKind() {
    return switch (content()) {
      case JSON -> nested ? Optional.of(Kind.JSON) : Optional.empty();
      case TEXT -> targetKind == null ? Optional.of(Kind.TEXT) : Optional.empty();
      default -> Optional.empty();
    };
  }

  /**
   * Converts a file's values to the standard form. A value that cannot be converted stays as
   * written.
   */
  Normalizer normalizer(RowFile file) {
    Content content = content();
    Convention convention = conventions.getOrDefault(file, parser().conventions().get(0));
    boolean json = file instanceof JsonFile;
    return switch (content) {
      case TEXT -> (cell, line) -> cell.text();
      case JSON ->
          (cell, line) ->
              json && cell.type() == Cell.Type.STRING ? Json.write(cell.text()) : cell.text();
      case BOOLEANS ->
          (cell, line) ->
              targetKind == null ? cell.trimmed().toLowerCase(Locale.ROOT) : cell.trimmed();
      case NUMBERS ->
          (cell, line) ->
              cell.trimmed().isEmpty() ? null : numbers.normalize(file, cell, line, convention);
      case DATES ->
          (cell, line) ->
              cell.trimmed().isEmpty()
                  ? null
                  : requireNonNullElse(dateParser.normalize(cell, convention), cell.text());
    };
  }

  /** Converts one value, found on the given line. Returns null for NULL. */
  interface Normalizer {
    @Nullable String normalize(Cell cell, long line);
  }
}
