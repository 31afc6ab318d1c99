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
 * Learns what one column holds from all its values in all the files of a batch, and then spells
 * them plainly. Each file is read by its own convention, if it shows one.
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

  /** Where the kind is known, a value that does not fit it is left for the destination to judge. */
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

  /** Forgets a file that has shown nothing, as a batch may have thousands. */
  void endOf(RowFile file) {
    for (Map<RowFile, Evidence> known : List.of(ofNumbers, ofDates)) {
      known.computeIfPresent(file, (same, evidence) -> evidence.isSilent() ? null : evidence);
    }
  }

  /** Nested values among strings are text: as JSON, the strings would gain quotes. */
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

  /** Settles a file's convention, once all files are recorded; refuses one that is in doubt. */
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

  /** Says whether that changes how any value is spelled. */
  boolean keepAsWritten() {
    Content before = content();
    asWritten = true;
    return content() != before;
  }

  /** The kind that its values have whatever they look like, if there is one. */
  Optional<Kind> fixedKind() {
    return switch (content()) {
      case JSON -> nested ? Optional.of(Kind.JSON) : Optional.empty();
      case TEXT -> bound == null ? Optional.of(Kind.TEXT) : Optional.empty();
      default -> Optional.empty();
    };
  }

  /** Gives a file's values in plain spelling, or as written where they have none; null for NULL. */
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

  /** Spells a value that starts on a line. */
  interface Speller {
    @Nullable String spell(Cell cell, long line);
  }
}
