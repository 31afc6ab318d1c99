package dev.lockstep.lake.files;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.connector.Row;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Gives a text column a type when every value in every row is plainly of it. Anything in doubt
 * stays text, as written.
 */
record CsvTypes(DuckDbEngine engine, String texts) {
  /** No leading zero, plus sign or exponent: those are how codes look. */
  private static final String NUMBER = "0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)[.][0-9]+";

  private static final int FIGURES_PER_COLUMN = 3;

  /**
   * The relation with typed columns. Where the destination has the column, its type comes first.
   */
  String typed(List<String> names, Guidance guidance) {
    Dialect dialect = engine.dialect();
    Row figures =
        engine.query("SELECT " + Sql.list(names, this::figures) + " FROM " + texts).get(0);
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < names.size(); i++) {
      String value = dialect.quote(names.get(i));
      ColumnType type = type(figures, i * FIGURES_PER_COLUMN);
      Kind stored = guidance.type(names.get(i)).map(ColumnType::kind).orElse(type.kind());
      // The destination's own parser takes the text for the types that are not inferred.
      boolean inferred = stored.isExactNumber() || stored.isMoment() || stored == Kind.BOOLEAN;
      String present = "nullif(" + value + ", '')";
      list.add(
          (stored == Kind.TEXT ? value : inferred ? type.cast(present) : present) + " AS " + value);
    }
    return "(SELECT " + list + " FROM " + texts + ")";
  }

  /** A bit for each kind that occurs, and the most digits before and after the point. */
  private String figures(String name) {
    Dialect dialect = engine.dialect();
    String value = dialect.quote(name);
    StringBuilder kinds = new StringBuilder("CASE WHEN coalesce(" + value + ", '') = '' THEN 0");
    BiConsumer<Kind, String> when =
        (kind, pattern) -> {
          String valid =
              kind.isMoment() ? " AND TRY_CAST(" + value + " AS " + kind + ") IS NOT NULL" : "";
          kinds.append(" WHEN " + dialect.matches(value, pattern) + valid + " THEN " + bit(kind));
        };
    when.accept(Kind.DECIMAL, NUMBER);
    when.accept(Kind.DATE, IsoTime.DATE_PATTERN);
    when.accept(Kind.TIMESTAMP, IsoTime.TIMESTAMP_PATTERN);
    when.accept(
        Kind.TIMESTAMPTZ,
        IsoTime.DATE_PATTERN + "[ T]" + IsoTime.TIME_PATTERN + IsoTime.OFFSET_PATTERN);
    when.accept(Kind.BOOLEAN, "true|false|True|False|TRUE|FALSE");
    String point = "strpos(" + value + " || '.', '.')";
    return "bit_or(%1$s ELSE %2$s END), max(%3$s - 1 - starts_with(%4$s, '-')::INTEGER), max(strlen(%4$s) - %3$s)"
        .formatted(kinds, bit(Kind.TEXT), point, value);
  }

  private static int bit(Kind kind) {
    return switch (kind) {
      case DECIMAL -> 1;
      case DATE -> 2;
      case TIMESTAMP -> 4;
      case TIMESTAMPTZ -> 8;
      case BOOLEAN -> 16;
      default -> 32;
    };
  }

  private ColumnType type(Row figures, int at) {
    Dialect dialect = engine.dialect();
    long kinds = figures.number(at);
    if (kinds == bit(Kind.DECIMAL)) {
      int scale = (int) Math.max(0, figures.number(at + 2));
      int digits = (int) figures.number(at + 1) + scale;
      return scale == 0 && digits <= ColumnType.LONG_DIGITS
          ? dialect.type(Kind.BIGINT)
          : dialect.type(Kind.DECIMAL, ColumnType.inferredPrecision(digits), scale);
    }
    if (kinds == (bit(Kind.DATE) | bit(Kind.TIMESTAMP))) {
      return dialect.type(Kind.TIMESTAMP);
    }
    return dialect.type(
        Stream.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.BOOLEAN)
            .filter(kind -> kinds == bit(kind))
            .findFirst()
            .orElse(Kind.TEXT));
  }
}
