package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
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

  /** The next step when a file contradicts the type that earlier files suggested. */
  static final String CONFIRM_GUESS =
      "If that type is right, confirm it with types. Otherwise alter the column to text, or load into a new table with types.";

  /** The other words that destinations would take for a boolean. */
  private static final Pattern LIKE_BOOLEAN =
      Pattern.compile("(?i)[tfyn]|yes|no|on|off|[-+]?[0-9.]+");

  private static final Pattern ZERO_FRACTION = Pattern.compile("[.]0+$");
  private static final Pattern ZONED = Pattern.compile(":[0-9.]+(Z|[-+][0-9:]+)$");

  private final ColumnFacts facts;
  private final @Nullable Kind bound;
  private final Numerals numerals;
  private final Dates dates;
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
  private String currency;
  private @Nullable RowFile firstWithCurrency;

  ColumnSpelling(ColumnFacts facts, FileSettings settings) {
    this.facts = facts;
    this.bound = facts.bound();
    this.currency = facts.currency().orElse("");
    this.numerals = new Numerals(settings.decimalMark());
    this.dates = new Dates(settings.dateFormat());
    this.allNumbers = bound == null || bound.isNumber();
    this.allDates = bound == null || bound.isMoment();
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
      allNumbers = (fits && isNumber(file, cell, line)) || bound != null;
    }
    if (allDates) {
      boolean fits = evidence(ofDates, dates, file).see(cell, line);
      allDates = fits || bound != null;
      if (fits && facts.isGuessed(Kind::isMoment)) {
        refuseOtherZoning(file, cell, line);
      }
    }
    if (facts.isGuessed(kind -> kind == Kind.BOOLEAN)
        && LIKE_BOOLEAN.matcher(cell.bare()).matches()) {
      throw contradiction(file, cell, line, "is neither true nor false", "booleans");
    }
    if (allBooleans && bound == null) {
      allBooleans = cell.bare().equalsIgnoreCase("true") || cell.bare().equalsIgnoreCase("false");
    }
  }

  /** Whether a value that looks like a number is one. Refuses one that the column would misread. */
  private boolean isNumber(RowFile file, Cell cell, long line) {
    if (isCode(cell)) {
      if (facts.isGuessed(Kind::isNumber) && !facts.screensBadValues()) {
        throw contradiction(file, cell, line, "may be a code", "numbers");
      }
      return false;
    }
    String sign = Numerals.currency(cell.bare());
    if (sign.isEmpty() || sign.equals(currency)) {
      return true;
    } else if (currency.isEmpty()) {
      currency = sign;
      firstWithCurrency = file;
      return true;
    } else if (bound != null && facts.isUsed()) {
      throw Errors.refused(
          "%s: \"%s\" in the column \"%s\" is in another currency than the column's other values (%s), and a number would lose that. Export the currency as a column of its own, or load into a new table with the type text.",
          file.place(line), Words.value(cell.text()), name(), currency);
    }
    return false;
  }

  /** In a key, no two spellings may become one number. */
  private boolean isCode(Cell cell) {
    return Numerals.isCode(cell)
        || (facts.isKey()
            && (Numerals.hasExponent(cell)
                || cell.bare().equals("-0")
                || !Numerals.currency(cell.bare()).isEmpty()));
  }

  /** Times with and without a zone are text in one file, and would be shifted in two. */
  private void refuseOtherZoning(RowFile file, Cell cell, long line) {
    String plain = dates.plain(cell, Convention.DAY_FIRST);
    plain = plain == null ? dates.plain(cell, Convention.MONTH_FIRST) : plain;
    boolean zoned = facts.isGuessed(kind -> kind == Kind.TIMESTAMPTZ);
    if (plain != null && ZONED.matcher(plain).find() != zoned) {
      throw contradiction(
          file,
          cell,
          line,
          zoned ? "has no time zone" : "has a time zone",
          zoned ? "times with a zone" : "times without one");
    }
  }

  private LockstepException contradiction(
      RowFile file, Cell cell, long line, String cause, String guess) {
    return Errors.refused(
        "%s: \"%s\" in the column \"%s\" %s, but earlier files made it a column of %s. %s",
        file.place(line), Words.value(cell.text()), name(), cause, guess, CONFIRM_GUESS);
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
      notation().given().ifPresent(convention -> facts.settle(convention, file.layout()));
    }
    if (file.equals(firstWithCurrency) && content() == Content.NUMBERS && facts.isUsed()) {
      facts.currency(currency);
      notes.add(
          "currency " + name(),
          file.file(),
          "%s: the column \"%s\" is read as numbers, without their sign %s."
              .formatted(file.file().path(), name(), currency));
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
          (cell, line) -> cell.bare().isEmpty() ? null : number(file, cell, line, convention);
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

  /** A code stays as written, so that the destination takes it for a bad value. */
  private String number(RowFile file, Cell cell, long line, Convention convention) {
    boolean code =
        facts.isGuessed(Kind::isNumber)
            ? isCode(cell)
            : facts.isKey() && Numerals.hasExponent(cell);
    String plain = code ? null : numerals.plain(cell, convention);
    if (plain != null && facts.isKey() && cell.sort() == Cell.Sort.NUMBER) {
      // Where the format has numbers, 1.0 is the key 1.
      plain = ZERO_FRACTION.matcher(plain).replaceFirst("");
    }
    if (plain != null && facts.isGuessedWholeKey() && plain.contains(".")) {
      throw contradiction(file, cell, line, "may be a code", "whole numbers");
    }
    return requireNonNullElse(plain, cell.text());
  }
}
