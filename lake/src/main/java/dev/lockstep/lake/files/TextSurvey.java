package dev.lockstep.lake.files;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.connector.Row;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What the values in each column of a relation of text look like. */
final class TextSurvey {
  /** What a value looks like. The last ones are the least like any type. */
  enum Look {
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

  /** A column's looks, its most digits before and after the point, and its oddest values. */
  record Findings(
      String name,
      @Nullable Kind bound,
      long looks,
      int whole,
      int scale,
      long values,
      long odd,
      @Nullable String oddest) {
    /** A column without values has no figures. */
    private static Findings of(String name, @Nullable Kind bound, @Nullable Row figures) {
      if (figures == null) {
        return new Findings(name, bound, 0, 0, 0, 0, 0, null);
      }
      long words = figures.number(5);
      return new Findings(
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
  private final List<Findings> columns = new ArrayList<>();
  private final boolean hasEmptyRow;

  /**
   * Reads every row once.
   *
   * @param own how many of the names, from the first, are the files' own and not their folders'
   * @param doubtsPoints whether the point in 1.234 may part thousands
   */
  TextSurvey(
      DuckDbEngine engine,
      String texts,
      List<String> names,
      int own,
      String irregular,
      Guidance guidance,
      boolean doubtsPoints) {
    this.dialect = engine.dialect();
    this.texts = texts;
    List<Optional<Kind>> bounds =
        names.stream().map(name -> guidance.type(name).map(ColumnType::kind)).toList();
    String present =
        Sql.list(names.subList(0, own), name -> "nullif(" + dialect.quote(name) + ", '')");
    StringJoiner places = new StringJoiner(", ").add(String.valueOf(EMPTY_ROW));
    StringJoiner values =
        new StringJoiner(", ")
            .add("CASE WHEN coalesce(" + present + ") IS NULL OR " + irregular + " THEN '0' END");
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
      columns.add(Findings.of(names.get(i), bounds.get(i).orElse(null), rows.get(i)));
    }
    this.hasEmptyRow = rows.containsKey(EMPTY_ROW);
  }

  String texts() {
    return texts;
  }

  List<Findings> columns() {
    return columns;
  }

  /** The destination's own parser takes the text for the other kinds. */
  static boolean isInferred(Kind kind) {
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
    return !hasEmptyRow && columns.stream().allMatch(column -> isPlain(column, files));
  }

  private static boolean isPlain(Findings column, int files) {
    Kind bound = column.bound();
    if (bound == null ? column.has(Look.TEXT) : !isInferred(bound) && !bound.isFloat()) {
      return true;
    }
    boolean settled = !column.has(Look.DOUBTFUL) || (files == 1 && column.has(Look.FRACTION));
    return settled
        && (column.looks() & (bound == Kind.BOOLEAN ? Look.SPELLED.bit() : NOT_PLAIN)) == 0;
  }
}
