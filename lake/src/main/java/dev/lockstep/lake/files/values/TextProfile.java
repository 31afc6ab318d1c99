package dev.lockstep.lake.files.values;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Profiles a relation of text columns: which kinds of value each column holds. */
public final class TextProfile {
  /** The class of a value. Later constants are further from any type. */
  public enum ValueClass {
    NUMBER,
    /** A number whose point cannot be a thousands separator. */
    FRACTION,
    /** A number whose point could be a thousands separator. */
    AMBIGUOUS,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    BOOLEAN,
    /** A number, date or boolean that is not in the standard form. */
    NON_STANDARD,
    TEXT;

    @SuppressWarnings("EnumOrdinal") // The bits are used within one query and never stored.
    int bit() {
      return 1 << ordinal();
    }
  }

  /** The column index of an extra cell that marks an irregular row. */
  private static final int IRREGULAR = -1;

  /** One expression for all cells: with one for each column, planning takes quadratic time. */
  private static final String STATISTICS =
      """
      SELECT place, bit_or(look), max(point - 1 - starts_with(value, '-')::INTEGER), max(places),
        count(*), count_if(look = %s), count_if(look = %s), arg_max(value, look),
        max(CASE WHEN ends_with(value, '0') THEN places ELSE 0 END),
        min(CASE WHEN value = '0' THEN 99 ELSE places END)
      FROM (
        SELECT place, value, point, places, %s AS look
        FROM (
          SELECT place, value, strpos(value || '.', '.') AS point, greatest(strlen(value) - point, 0) AS places
          FROM (%s) WHERE value <> ''))
      GROUP BY place""";

  private static final String EXAMPLES =
      "SELECT min(file), value FROM (%%s) WHERE %s AND NOT %s GROUP BY value ORDER BY value LIMIT 50";

  private static final String SPACES = "[\\s\u00A0\u202F]*";

  /**
   * A column's profile: its classes of value, its most digits before and after the point, and the
   * value that is furthest from any type.
   *
   * @param paddedPlaces the largest scale of a fraction that ends in a zero
   * @param unevenlyPadded whether another number has a smaller scale than that
   */
  public record ColumnProfile(
      ColumnFacts facts,
      long valueClasses,
      int whole,
      int scale,
      long values,
      long odd,
      @Nullable String oddest,
      int paddedPlaces,
      boolean unevenlyPadded) {
    /** A column without values has no row of statistics. */
    private static ColumnProfile of(ColumnFacts facts, @Nullable Row figures) {
      if (figures == null) {
        return new ColumnProfile(facts, 0, 0, 0, 0, 0, null, 0, false);
      }
      long words = figures.number(5);
      return new ColumnProfile(
          facts,
          figures.number(1),
          (int) figures.number(2),
          (int) figures.number(3),
          figures.number(4),
          words > 0 ? words : figures.number(6),
          figures.text(7),
          (int) figures.number(8),
          figures.number(8) > figures.number(9));
    }

    String name() {
      return facts.name();
    }

    public boolean has(ValueClass valueClass) {
      return (valueClasses & valueClass.bit()) != 0;
    }

    public boolean hasOnly(ValueClass... allowed) {
      return (valueClasses & ~Arrays.stream(allowed).mapToInt(ValueClass::bit).sum()) == 0;
    }
  }

  /** A value, and a file that has it. */
  record Example(String file, String value) {}

  private final DuckDbEngine engine;
  private final Dialect dialect;
  private final String texts;
  private final List<ColumnProfile> columns = new ArrayList<>();
  private final boolean hasIrregularRow;

  /**
   * Reads every row once.
   *
   * @param texts a relation with these columns and {@link PartitionFolders#FILE}
   * @param irregular a SQL condition for the rows that {@link #hasIrregularRow} reports
   */
  public TextProfile(DuckDbEngine engine, String texts, List<ColumnFacts> all, String irregular) {
    this.engine = engine;
    this.dialect = engine.dialect();
    this.texts = texts;
    Map<Integer, String> values = new LinkedHashMap<>();
    values.put(IRREGULAR, "CASE WHEN " + irregular + " THEN '0' END");
    for (int i = 0; i < all.size(); i++) {
      Kind bound = all.get(i).targetKind();
      if (bound == null
          || isInferred(bound)
          || bound.isFloat()
          || all.get(i).isUndeclaredVersion()) {
        values.put(i, dialect.quote(all.get(i).name()));
      }
    }
    String query =
        STATISTICS.formatted(
            ValueClass.TEXT.bit(),
            ValueClass.NON_STANDARD.bit(),
            classify("value"),
            "SELECT " + cells(values));
    Map<Integer, Row> rows = new HashMap<>();
    engine.query(query).forEach(row -> rows.put((int) row.number(0), row));
    for (int i = 0; i < all.size(); i++) {
      columns.add(ColumnProfile.of(all.get(i), rows.get(i)));
    }
    this.hasIrregularRow = rows.containsKey(IRREGULAR);
  }

  /** What follows SELECT, to give a row for each cell. */
  private String cells(Map<Integer, String> values) {
    return "unnest([%s]) AS place, unnest([%s]) AS value FROM %s"
        .formatted(
            Sql.list(List.copyOf(values.keySet()), String::valueOf),
            String.join(", ", values.values()),
            texts);
  }

  String texts() {
    return texts;
  }

  public List<ColumnProfile> columns() {
    return columns;
  }

  public boolean hasIrregularRow() {
    return hasIrregularRow;
  }

  /**
   * Runs a query over the cells of some columns, which reads the rows again unless the list is
   * empty.
   *
   * @param query has a %s for the relation of cells, whose columns are file, place and value
   */
  List<Row> query(String query, List<ColumnProfile> some) {
    Map<Integer, String> values = new LinkedHashMap<>();
    some.forEach(column -> values.put(columns.indexOf(column), dialect.quote(column.name())));
    return values.isEmpty()
        ? List.of()
        : engine.query(
            query.formatted("SELECT " + PartitionFolders.FILE + " AS file, " + cells(values)));
  }

  /** Some values of a column that match one pattern and not the other. It reads the rows again. */
  List<Example> examples(ColumnProfile column, String wanted, String unwanted) {
    String query =
        EXAMPLES.formatted(dialect.matches("value", wanted), dialect.matches("value", unwanted));
    return query(query, List.of(column)).stream()
        .map(row -> new Example(row.text(0), row.text(1)))
        .toList();
  }

  /** Whether a kind holds every value of a column exactly. It reads the rows again. */
  boolean allValuesFit(ColumnProfile column, Kind kind) {
    String values =
        "(SELECT nullif(%s, '') AS value FROM %s)".formatted(dialect.quote(column.name()), texts);
    return ConvertedRows.allValuesFit(
        engine, values, new Column("value", dialect.type(Kind.TEXT)), dialect.type(kind));
  }

  /**
   * Whether this kind is inferred here. Other kinds are passed as text for the destination to
   * parse.
   */
  public static boolean isInferred(Kind kind) {
    return kind.isExactNumber() || kind.isDateOrTimestamp() || kind == Kind.BOOLEAN;
  }

  private String classify(String value) {
    StringBuilder look = new StringBuilder("CASE");
    String number =
        "CASE WHEN places = 0 THEN %s WHEN places = 3 AND %s THEN %s ELSE %s END"
            .formatted(
                ValueClass.NUMBER.bit(),
                dialect.matches(value, NumberParser.AMBIGUOUS),
                ValueClass.AMBIGUOUS.bit(),
                ValueClass.FRACTION.bit());
    look.append(" WHEN " + dialect.matches(value, NumberParser.PLAIN) + " THEN " + number);
    String any =
        SPACES + "(?:" + NumberParser.ANY + "|" + DateParser.ANY + "|(?i:true|false))?" + SPACES;
    look.append(" WHEN NOT " + dialect.matches(value, any) + " THEN " + ValueClass.TEXT.bit());
    look.append(dateTimeCase(value, ValueClass.DATE, IsoTime.DATE_PATTERN));
    look.append(dateTimeCase(value, ValueClass.TIMESTAMP, IsoTime.TIMESTAMP_PATTERN));
    look.append(
        dateTimeCase(
            value,
            ValueClass.TIMESTAMPTZ,
            IsoTime.DATE_PATTERN + "[ T]" + IsoTime.TIME_PATTERN + IsoTime.OFFSET_PATTERN));
    look.append(
        " WHEN "
            + dialect.matches(value, "true|false|True|False|TRUE|FALSE")
            + " THEN "
            + ValueClass.BOOLEAN.bit());
    look.append(
        " WHEN NOT "
            + dialect.matches(value, NumberParser.CODES)
            + " THEN "
            + ValueClass.NON_STANDARD.bit());
    return look + " ELSE " + ValueClass.TEXT.bit() + " END";
  }

  private String dateTimeCase(String value, ValueClass valueClass, String pattern) {
    return " WHEN %s AND TRY_CAST(%s AS %s) IS NOT NULL THEN %s"
        .formatted(dialect.matches(value, pattern), value, valueClass, valueClass.bit());
  }
}
