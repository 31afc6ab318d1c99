package dev.lockstep.lake.files.values;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  /** The column index of an extra cell, which holds a fraction if its row is irregular. */
  private static final int ROW_MARK = -1;

  /** The number of rows from which the classes of a longer relation are guessed. */
  static final int SAMPLE_ROWS = 8192;

  /** One expression for all cells: with one for each column, planning takes quadratic time. */
  private static final String STATISTICS =
      """
      SELECT place, %s
      FROM (
        SELECT place, value, point, places, %s AS look
        FROM (SELECT place, value, %s AS point, %s AS places FROM (SELECT %s) WHERE value <> ''))
      GROUP BY place""";

  private static final String EXAMPLES =
      "SELECT min(file), value FROM (%%s) WHERE %s AND NOT %s GROUP BY value ORDER BY value LIMIT 50";

  /**
   * A column's profile: its classes of value, its most digits before and after the point, and the
   * value that is furthest from any type. The numbers of digits mean something only for numbers.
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
    /** Reads the {@link #figures}. A column without values has none. */
    static ColumnProfile of(ColumnFacts facts, @Nullable Row figures) {
      if (figures == null) {
        return new ColumnProfile(facts, 0, 0, 0, 0, 0, null, 0, false);
      }
      long words = figures.number(4);
      return new ColumnProfile(
          facts,
          figures.number(0),
          (int) figures.number(1),
          (int) figures.number(2),
          figures.number(3),
          words > 0 ? words : figures.number(5),
          figures.text(6),
          (int) figures.number(7),
          figures.number(7) > figures.number(8));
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

  /** What one pass over some rows has found, with the profiles by their columns' index. */
  record Findings(Map<Integer, ColumnProfile> profiles, long rows, boolean hasIrregularRow) {}

  /** A value, and a file that has it. */
  record Example(String file, String value) {}

  private final DuckDbEngine engine;
  private final Dialect dialect;
  private final String texts;
  private final List<ColumnProfile> columns = new ArrayList<>();
  private final boolean hasIrregularRow;

  /**
   * Profiles every value. A sample only decides how: the columns that it shows to be uniform are
   * tested in one quick pass, and a second pass classifies the others and the wrong guesses.
   *
   * @param texts a relation with these columns and {@link PartitionFolders#FILE}
   * @param irregular a SQL condition for the rows that {@link #hasIrregularRow} reports
   */
  public TextProfile(DuckDbEngine engine, String texts, List<ColumnFacts> all, String irregular) {
    this.engine = engine;
    this.dialect = engine.dialect();
    this.texts = texts;
    Map<Integer, String> values = new LinkedHashMap<>();
    for (int i = 0; i < all.size(); i++) {
      Kind bound = all.get(i).targetKind();
      if (bound == null
          || isInferred(bound)
          || bound.isFloat()
          || all.get(i).isUndeclaredVersion()) {
        values.put(i, dialect.quote(all.get(i).name()));
      }
    }
    Findings found =
        values.size() > UniformColumns.MAX_COLUMNS
            ? classified(all, values, irregular, texts)
            : guidedBySample(all, values, irregular);
    for (int i = 0; i < all.size(); i++) {
      columns.add(found.profiles.getOrDefault(i, ColumnProfile.of(all.get(i), null)));
    }
    this.hasIrregularRow = found.hasIrregularRow;
  }

  private Findings guidedBySample(
      List<ColumnFacts> all, Map<Integer, String> values, String irregular) {
    Findings sample =
        classified(all, values, irregular, "(FROM %s LIMIT %s)".formatted(texts, SAMPLE_ROWS));
    if (sample.rows < SAMPLE_ROWS) {
      return sample;
    }
    Map<Integer, ColumnProfile> candidates = new TreeMap<>(sample.profiles);
    candidates.values().removeIf(column -> !UniformColumns.isCandidate(column));
    if (2 * candidates.size() < values.size()) {
      return classified(all, values, irregular, texts);
    }
    Findings uniform = new UniformColumns(engine, texts).profile(candidates, irregular);
    Map<Integer, String> others = new LinkedHashMap<>(values);
    others.keySet().removeAll(uniform.profiles.keySet());
    Map<Integer, ColumnProfile> profiles = new HashMap<>(uniform.profiles);
    if (!others.isEmpty()) {
      profiles.putAll(classified(all, others, "false", texts).profiles);
    }
    return new Findings(profiles, uniform.rows, uniform.hasIrregularRow);
  }

  /** Classifies each value of some columns, which are given as SQL by their index. */
  private Findings classified(
      List<ColumnFacts> all, Map<Integer, String> values, String irregular, String rows) {
    Map<Integer, String> marked = new LinkedHashMap<>(values);
    marked.put(ROW_MARK, "CASE WHEN " + irregular + " THEN '0.0' ELSE '0' END");
    ValueClassSql sql = new ValueClassSql(dialect, "value");
    Map<Integer, Row> figures = new HashMap<>();
    for (Row row :
        engine.query(
            STATISTICS.formatted(
                String.join(", ", figures("")),
                sql.classBit("places"),
                sql.point(),
                sql.places("point"),
                cells(marked, rows)))) {
      figures.put((int) row.number(0), new Row(row.values().subList(1, row.values().size())));
    }
    Map<Integer, ColumnProfile> profiles = new HashMap<>();
    values.keySet().forEach(i -> profiles.put(i, ColumnProfile.of(all.get(i), figures.get(i))));
    ColumnProfile marks = ColumnProfile.of(all.get(0), figures.get(ROW_MARK));
    return new Findings(profiles, marks.values(), marks.has(ValueClass.FRACTION));
  }

  /**
   * The aggregates for a {@link ColumnProfile}, over the columns value, point, places and look,
   * whose names all have this suffix.
   */
  static List<String> figures(String suffix) {
    return Sql.each(
        List.of(
            "bit_or(look#)",
            "max(point# - 1 - starts_with(value#, '-')::INTEGER)",
            "max(places#)",
            "count(value#)",
            "count_if(look# = %s)".formatted(ValueClass.TEXT.bit()),
            "count_if(look# = %s)".formatted(ValueClass.NON_STANDARD.bit()),
            "arg_max(value#, look#)",
            "max(CASE WHEN ends_with(value#, '0') THEN places# ELSE 0 END)",
            "min(CASE WHEN value# <> '0' THEN places# ELSE 99 END)"),
        figure -> figure.replace("#", suffix));
  }

  /** What follows SELECT, to give a row for each cell. */
  private static String cells(Map<Integer, String> values, String rows) {
    return "unnest([%s]) AS place, unnest([%s]) AS value FROM %s"
        .formatted(
            Sql.list(List.copyOf(values.keySet()), String::valueOf),
            String.join(", ", values.values()),
            rows);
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
            query.formatted(
                "SELECT " + PartitionFolders.FILE + " AS file, " + cells(values, texts)));
  }

  /** Some values of a column that match one pattern and not the other. It reads the rows again. */
  List<Example> examples(ColumnProfile column, String wanted, String unwanted) {
    String query =
        EXAMPLES.formatted(dialect.matches("value", wanted), dialect.matches("value", unwanted));
    return query(query, List.of(column)).stream()
        .map(row -> new Example(row.text(0), row.text(1)))
        .toList();
  }

  /** Whether a double holds all a column's values. It reads the rows again. */
  boolean fitsDouble(ColumnProfile column) {
    String value = "nullif(" + dialect.quote(column.name()) + ", '')";
    if (column.facts().largeNumbersAreFloats()) {
      // They were written out in full, and need an exponent again.
      value = "regexp_replace(" + value + ", '^-?[0-9]+$', '\\0e0')";
    }
    String values = "(SELECT %s AS value FROM %s)".formatted(value, texts);
    return ConvertedRows.allValuesFit(
        engine, values, new Column("value", dialect.type(Kind.TEXT)), dialect.type(Kind.DOUBLE));
  }

  /**
   * Whether this kind is inferred here. Other kinds are passed as text for the destination to
   * parse.
   */
  public static boolean isInferred(Kind kind) {
    return kind.isExactNumber() || kind.isDateOrTimestamp() || kind == Kind.BOOLEAN;
  }
}
