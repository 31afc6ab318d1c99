package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.connector.Row;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a text column a type when every value in every row is plainly of it. Anything in doubt
 * stays text, as written.
 */
final class TextTypes {
  /** What a value looks like. The last ones are the least like any type. */
  private enum Look {
    NUMBER,
    /** A number with a point that cannot part thousands. */
    FRACTION,
    /** A number with a point that can. */
    DOUBTFUL,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    BOOLEAN,
    /** One of those in a spelling that is not plain. */
    SPELLED,
    TEXT;

    @SuppressWarnings("EnumOrdinal") // The bits live for one query.
    int bit() {
      return 1 << ordinal();
    }
  }

  private static final int NUMBERS = Look.NUMBER.bit() | Look.FRACTION.bit() | Look.DOUBTFUL.bit();
  private static final int NOT_PLAIN = Look.SPELLED.bit() | Look.TEXT.bit();

  /** The place of an extra cell that only an empty row has. */
  private static final int EMPTY_ROW = -1;

  /** One expression for all cells: with one for each column, planning takes quadratic time. */
  private static final String FIGURES =
      """
      SELECT place, bit_or(look), max(point - 1 - starts_with(value, '-')::INTEGER), max(strlen(value) - point),
        count(*), count_if(look = %s), count_if(look = %s), arg_max(value, look)
      FROM (SELECT place, value, strpos(value || '.', '.') AS point, %s AS look FROM (%s) WHERE value <> '')
      GROUP BY place""";

  private static final String SPACES = "[\\s\u00A0\u202F]*";
  private static final Pattern QUANTITY =
      Pattern.compile(
          "-?\\p{Sc} ?-?[0-9][0-9.,]*|-?[0-9][0-9.,]*\\h?[\\p{Sc}%]|-?[0-9]+[.,][0-9]+\\h?\\p{L}{1,3}");

  private static final Pattern DATE_NAME =
      Pattern.compile("(?is)(.*[_ ])?(date|fecha|datum)([_ ].*)?|.*[_ ](on|at)");
  private static final Pattern SERIAL = Pattern.compile("[345][0-9]{4}([.][0-9]+)?");

  /** A column's looks, its most digits before and after the point, and its oddest values. */
  private record Survey(
      String name,
      @Nullable Kind bound,
      long looks,
      int whole,
      int scale,
      long values,
      long odd,
      @Nullable String oddest) {
    /** A column without values has no figures. */
    static Survey of(String name, @Nullable Kind bound, @Nullable Row figures) {
      if (figures == null) {
        return new Survey(name, bound, 0, 0, 0, 0, 0, null);
      }
      long words = figures.number(5);
      return new Survey(
          name,
          bound,
          figures.number(1),
          (int) figures.number(2),
          (int) Math.max(0, figures.number(3)),
          figures.number(4),
          words > 0 ? words : figures.number(6),
          figures.text(7));
    }

    boolean has(Look look) {
      return (looks & look.bit()) != 0;
    }
  }

  private final Dialect dialect;
  private final String texts;
  private final Guidance guidance;
  private final List<Survey> surveys = new ArrayList<>();
  private final boolean hasEmptyRow;

  /**
   * Reads every row once.
   *
   * @param own how many of the names, from the first, are the files' own and not their folders'
   * @param doubtsPoints whether the point in 1.234 may part thousands
   */
  TextTypes(
      DuckDbEngine engine,
      String texts,
      List<String> names,
      int own,
      Guidance guidance,
      boolean doubtsPoints) {
    this.dialect = engine.dialect();
    this.texts = texts;
    this.guidance = guidance;
    List<Optional<Kind>> bounds =
        names.stream().map(name -> guidance.type(name).map(ColumnType::kind)).toList();
    String present =
        Sql.list(names.subList(0, own), name -> "nullif(" + dialect.quote(name) + ", '')");
    StringJoiner places = new StringJoiner(", ").add(String.valueOf(EMPTY_ROW));
    StringJoiner values =
        new StringJoiner(", ").add("CASE WHEN coalesce(" + present + ") IS NULL THEN '0' END");
    for (int i = 0; i < names.size(); i++) {
      if (bounds.get(i).map(kind -> isInferred(kind) || kind.isFloat()).orElse(true)) {
        places.add(String.valueOf(i));
        values.add(dialect.quote(names.get(i)));
      }
    }
    String cells =
        "SELECT unnest([%s]) AS place, unnest([%s]) AS value FROM %s"
            .formatted(places, values, texts);
    String query =
        FIGURES.formatted(Look.TEXT.bit(), Look.SPELLED.bit(), look("value", doubtsPoints), cells);
    Map<Integer, Row> rows = new HashMap<>();
    engine.query(query).forEach(row -> rows.put((int) row.number(0), row));
    for (int i = 0; i < names.size(); i++) {
      surveys.add(Survey.of(names.get(i), bounds.get(i).orElse(null), rows.get(i)));
    }
    this.hasEmptyRow = rows.containsKey(EMPTY_ROW);
  }

  /** The destination's own parser takes the text for the other kinds. */
  private static boolean isInferred(Kind kind) {
    return kind.isExactNumber() || kind.isMoment() || kind == Kind.BOOLEAN;
  }

  private String look(String value, boolean doubtsPoints) {
    StringBuilder look = new StringBuilder("CASE");
    String number =
        doubtsPoints
            ? "CASE WHEN NOT contains(%s, '.') THEN %s WHEN %s THEN %s ELSE %s END"
                .formatted(
                    value,
                    Look.NUMBER.bit(),
                    dialect.matches(value, Numerals.DOUBTFUL),
                    Look.DOUBTFUL.bit(),
                    Look.FRACTION.bit())
            : String.valueOf(Look.NUMBER.bit());
    look.append(" WHEN " + dialect.matches(value, Numerals.PLAIN) + " THEN " + number);
    String any = SPACES + "(?:" + Numerals.ANY + "|" + Dates.ANY + "|(?i:true|false))?" + SPACES;
    look.append(" WHEN NOT " + dialect.matches(value, any) + " THEN " + Look.TEXT.bit());
    look.append(moment(value, Look.DATE, IsoTime.DATE_PATTERN));
    look.append(moment(value, Look.TIMESTAMP, IsoTime.TIMESTAMP_PATTERN));
    look.append(
        moment(
            value,
            Look.TIMESTAMPTZ,
            IsoTime.DATE_PATTERN + "[ T]" + IsoTime.TIME_PATTERN + IsoTime.OFFSET_PATTERN));
    look.append(
        " WHEN "
            + dialect.matches(value, "true|false|True|False|TRUE|FALSE")
            + " THEN "
            + Look.BOOLEAN.bit());
    look.append(
        " WHEN NOT " + dialect.matches(value, Numerals.CODES) + " THEN " + Look.SPELLED.bit());
    return look + " ELSE " + Look.TEXT.bit() + " END";
  }

  private String moment(String value, Look look, String pattern) {
    return " WHEN %s AND TRY_CAST(%s AS %s) IS NOT NULL THEN %s"
        .formatted(dialect.matches(value, pattern), value, look, look.bit());
  }

  /** Whether a {@link PlainCopy} of this many files would give the same rows, and say nothing. */
  boolean arePlain(int files) {
    return !hasEmptyRow && surveys.stream().allMatch(survey -> isPlain(survey, files));
  }

  private static boolean isPlain(Survey survey, int files) {
    Kind bound = survey.bound();
    if (bound == null ? survey.has(Look.TEXT) : !isInferred(bound) && !bound.isFloat()) {
      return true;
    }
    boolean settled = !survey.has(Look.DOUBTFUL) || (files == 1 && survey.has(Look.FRACTION));
    return settled
        && (survey.looks() & (bound == Kind.BOOLEAN ? Look.SPELLED.bit() : NOT_PLAIN)) == 0;
  }

  /**
   * The relation with typed columns. The kind that a column is bound for comes first.
   *
   * @param fixed the kinds that the files themselves give some columns
   */
  String relation(Map<String, Kind> fixed) {
    return "(SELECT "
        + Sql.list(
            surveys,
            survey ->
                value(survey, fixed.get(survey.name())) + " AS " + dialect.quote(survey.name()))
        + " FROM "
        + texts
        + ")";
  }

  private String value(Survey survey, @Nullable Kind fixed) {
    String value = dialect.quote(survey.name());
    ColumnType type = fixed == null ? type(survey) : dialect.type(fixed);
    Kind kind = requireNonNullElse(survey.bound(), type.kind());
    String present = "nullif(" + value + ", '')";
    return kind == Kind.TEXT
        ? value
        : isInferred(kind) || fixed == Kind.JSON ? type.cast(present) : present;
  }

  private ColumnType type(Survey survey) {
    long looks = survey.looks();
    if (looks != 0 && (looks & ~NUMBERS) == 0) {
      if (survey.scale() > 0 && survey.bound() == null && guidance.isKey(survey.name())) {
        // As numbers, the codes 4300.1 and 4300.10 would be one key.
        return dialect.type(Kind.TEXT);
      }
      int digits = survey.whole() + survey.scale();
      return survey.scale() == 0 && digits <= ColumnType.LONG_DIGITS
          ? dialect.type(Kind.BIGINT)
          : dialect.type(
              Kind.DECIMAL,
              survey.scale() > 0
                  ? guidance.precisionFor(digits)
                  : ColumnType.inferredPrecision(digits),
              survey.scale());
    }
    if (looks == (Look.DATE.bit() | Look.TIMESTAMP.bit())) {
      return dialect.type(Kind.TIMESTAMP);
    }
    return dialect.type(
        Stream.of(Look.DATE, Look.TIMESTAMP, Look.TIMESTAMPTZ, Look.BOOLEAN)
            .filter(look -> looks == look.bit())
            .map(look -> Kind.valueOf(look.name()))
            .findFirst()
            .orElse(Kind.TEXT));
  }

  /** The columns without a given type that no type but text holds. */
  Set<String> newTextColumns() {
    return surveys.stream()
        .filter(survey -> survey.bound() == null && type(survey).kind() == Kind.TEXT)
        .map(Survey::name)
        .collect(Collectors.toSet());
  }

  /** Warnings about the wanted new columns whose type may not be what was meant. */
  List<String> notes(Map<String, Kind> fixed, Predicate<String> wanted) {
    return surveys.stream()
        .filter(
            survey -> survey.bound() == null && survey.values() > 0 && wanted.test(survey.name()))
        .flatMap(
            survey ->
                doubt(survey, fixed.getOrDefault(survey.name(), type(survey).kind()))
                    .map(
                        doubt ->
                            "The column \"%s\" is read as %s"
                                .formatted(
                                    survey.name(), doubt.formatted(Words.value(survey.oddest()))))
                    .stream())
        .toList();
  }

  /** The end of a sentence, with a place for the column's oddest value. */
  private static Optional<String> doubt(Survey survey, Kind kind) {
    String oddest = requireNonNullElse(survey.oddest(), "");
    if (kind.isNumber()
        && DATE_NAME.matcher(survey.name()).matches()
        && SERIAL.matcher(oddest).matches()) {
      return Optional.of(
          "numbers, though %s may be a spreadsheet's count of days. If so, format the cells as dates.");
    } else if (kind != Kind.TEXT) {
      return Optional.empty();
    }
    boolean few =
        survey.odd() > 0 && 2 * survey.odd() < survey.values() && !oddest.matches("0[0-9]+");
    if (few || QUANTITY.matcher(oddest).matches()) {
      return Optional.of(
          "text, because \"%s\" is no plain number or date. If it should not be, mend such values, or set types and on_bad_value.");
    }
    return survey.has(Look.TEXT)
        ? Optional.empty()
        : Optional.of(
            "text, though it has values such as \"%s\": the file stores them as text, or no one type holds them all. If it should not be, set types.");
  }
}
