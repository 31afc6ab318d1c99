package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNullElse;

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
final class ColumnSpelling {
  /** What the column's values are taken for. */
  private enum Content {
    NUMBERS,
    DATES,
    BOOLEANS,
    JSON,
    TEXT
  }

  private final ColumnFacts facts;
  private final @Nullable Kind bound;
  private final Numerals numerals;
  private final Dates dates;
  private final NumberColumn numbers;
  private final Contradictions contradictions;
  private final Map<RowFile, Evidence> ofNumbers = new HashMap<>();
  private final Map<RowFile, Evidence> ofDates = new HashMap<>();
  private final Map<RowFile, Convention> conventions = new HashMap<>();
  private boolean allNumbers;
  private boolean allDates;
  private boolean allBooleans;
  private boolean allStrings = true;
  private boolean allBlank = true;
  private boolean nested;
  private boolean strings;
  private boolean asWritten;

  ColumnSpelling(ColumnFacts facts, FileSettings settings) {
    this.facts = facts;
    this.bound = facts.bound();
    this.numerals = new Numerals(settings.decimalMark());
    this.dates = new Dates(settings.dateFormat());
    this.numbers = new NumberColumn(facts, numerals);
    this.contradictions = new Contradictions(facts);
    this.allNumbers = bound == null || bound.isNumber();
    this.allDates = bound == null || bound.isDateOrTimestamp();
    this.allBooleans = bound == null || bound == Kind.BOOLEAN;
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
  void see(RowFile file, Cell cell, long line) {
    nested |= cell.sort() == Cell.Sort.NESTED;
    strings |= cell.sort() == Cell.Sort.STRING;
    if (!(allNumbers || allDates || allBooleans) || cell.bare().isEmpty()) {
      return;
    }
    allBlank = false;
    // A spreadsheet keeps 12,5 as text when its own decimal mark is the other one.
    allStrings &=
        cell.sort() == Cell.Sort.STRING && (file instanceof JsonFile || !cell.text().contains(","));
    if (allNumbers) {
      boolean fits = evidence(ofNumbers, numerals, file).see(cell, line);
      allNumbers = numbers.admits(file, cell, line, fits) || bound != null;
    }
    if (allDates) {
      boolean fits = evidence(ofDates, dates, file).see(cell, line);
      allDates = fits || bound != null;
      if (fits) {
        contradictions.refuseOtherZoning(dates, file, cell, line);
      }
    }
    contradictions.refuseOtherBoolean(file, cell, line);
    if (allBooleans && bound == null) {
      allBooleans = cell.bare().equalsIgnoreCase("true") || cell.bare().equalsIgnoreCase("false");
    }
  }

  private Evidence evidence(Map<RowFile, Evidence> known, Notation notation, RowFile file) {
    return known.computeIfAbsent(file, first -> new Evidence(notation, file, facts));
  }

  /**
   * Frees the detectors of a file that gave no evidence, since a batch may have thousands of files.
   */
  void endOf(RowFile file) {
    for (Map<RowFile, Evidence> known : List.of(ofNumbers, ofDates)) {
      known.computeIfPresent(file, (same, evidence) -> evidence.isSilent() ? null : evidence);
    }
  }

  /**
   * A column that mixes nested values and strings is text, because JSON would quote the strings.
   */
  private Content content() {
    if (bound == Kind.JSON || (bound == null && nested && !strings)) {
      return Content.JSON;
    } else if (asWritten || (allBlank && bound == null)) {
      return Content.TEXT;
    } else if (allDates) {
      return Content.DATES;
    } else if (allStrings && bound == null) {
      return Content.TEXT;
    }
    return allNumbers ? Content.NUMBERS : allBooleans ? Content.BOOLEANS : Content.TEXT;
  }

  private @Nullable Evidence evidence(RowFile file) {
    return content() == Content.NUMBERS
        ? ofNumbers.get(file)
        : content() == Content.DATES ? ofDates.get(file) : null;
  }

  private Notation notation() {
    return content() == Content.NUMBERS ? numerals : dates;
  }

  /** Adds what a file shows to the facts, once every value has been seen. */
  void record(RowFile file, TableFacts table, FileNotes notes) {
    Evidence own = evidence(file);
    if (own != null) {
      own.record(table);
    }
    if (content() == Content.NUMBERS || content() == Content.DATES) {
      notation()
          .given()
          .ifPresent(convention -> facts.conventions().settle(convention, file.layout()));
    }
    if (content() == Content.NUMBERS) {
      numbers.record(file, notes);
    }
  }

  /** Chooses a file's convention once all files are recorded. Refuses an ambiguous file. */
  void decide(RowFile file, List<ColumnSpelling> columns, TableFacts table, FileNotes notes) {
    Evidence own = evidence(file);
    if (own != null) {
      Stream<Evidence> neighbours =
          columns.stream()
              .filter(other -> other.content() == content())
              .map(other -> other.evidence(file))
              .filter(Objects::nonNull);
      conventions.put(file, own.decide(neighbours, table, notes));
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
      case TEXT -> bound == null ? Optional.of(Kind.TEXT) : Optional.empty();
      default -> Optional.empty();
    };
  }

  /**
   * Converts a file's values to the standard form. A value that cannot be converted stays as
   * written.
   */
  Speller speller(RowFile file) {
    Content content = content();
    Convention convention = conventions.getOrDefault(file, notation().conventions().get(0));
    boolean json = file instanceof JsonFile;
    return switch (content) {
      case TEXT -> (cell, line) -> cell.text();
      case JSON ->
          (cell, line) ->
              json && cell.sort() == Cell.Sort.STRING ? Json.write(cell.text()) : cell.text();
      case BOOLEANS ->
          (cell, line) -> bound == null ? cell.bare().toLowerCase(Locale.ROOT) : cell.bare();
      case NUMBERS ->
          (cell, line) ->
              cell.bare().isEmpty() ? null : numbers.plain(file, cell, line, convention);
      case DATES ->
          (cell, line) ->
              cell.bare().isEmpty()
                  ? null
                  : requireNonNullElse(dates.plain(cell, convention), cell.text());
    };
  }

  /** Converts one value, found on the given line. Returns null for NULL. */
  interface Speller {
    @Nullable String spell(Cell cell, long line);
  }
}
