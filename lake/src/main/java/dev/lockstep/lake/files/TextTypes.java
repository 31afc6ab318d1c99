package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Guidance;
import dev.lockstep.lake.files.TextSurvey.Findings;
import dev.lockstep.lake.files.TextSurvey.Look;
import dev.lockstep.text.Sql;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a text column a type when every value in every row is plainly of it. Anything in doubt
 * stays text, as written.
 */
record TextTypes(TextSurvey survey, Guidance guidance, Dialect dialect) {
  private static final int NUMBERS = Look.NUMBER.bit() | Look.FRACTION.bit() | Look.DOUBTFUL.bit();

  /**
   * The relation with typed columns. The kind that a column is bound for comes first.
   *
   * @param fixed the kinds that the files themselves give some columns
   */
  String relation(Map<String, Kind> fixed) {
    return "(SELECT "
        + Sql.list(
            survey.columns(),
            column ->
                value(column, fixed.get(column.name())) + " AS " + dialect.quote(column.name()))
        + " FROM "
        + survey.texts()
        + ")";
  }

  private String value(Findings column, @Nullable Kind fixed) {
    String value = dialect.quote(column.name());
    ColumnType type = fixed == null ? type(column) : dialect.type(fixed);
    Kind kind = requireNonNullElse(column.bound(), type.kind());
    String present = "nullif(" + value + ", '')";
    return kind == Kind.TEXT
        ? value
        : TextSurvey.isInferred(kind) || fixed == Kind.JSON ? type.cast(present) : present;
  }

  private ColumnType type(Findings column) {
    long looks = column.looks();
    if (looks != 0 && (looks & ~NUMBERS) == 0) {
      if (column.scale() > 0 && column.bound() == null && guidance.isKey(column.name())) {
        // As numbers, the codes 4300.1 and 4300.10 would be one key.
        return dialect.type(Kind.TEXT);
      }
      int digits = column.whole() + column.scale();
      return column.scale() == 0 && digits <= ColumnType.LONG_DIGITS
          ? dialect.type(Kind.BIGINT)
          : dialect.type(
              Kind.DECIMAL,
              column.scale() > 0
                  ? guidance.precisionFor(digits)
                  : ColumnType.inferredPrecision(digits),
              column.scale());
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
    return survey.columns().stream()
        .filter(column -> column.bound() == null && type(column).kind() == Kind.TEXT)
        .map(Findings::name)
        .collect(Collectors.toSet());
  }

  /** Warnings about the wanted new columns whose type may not be what was meant. */
  List<String> notes(Map<String, Kind> fixed) {
    return survey.columns().stream()
        .filter(
            column -> column.bound() == null && column.values() > 0 && guidance.uses(column.name()))
        .flatMap(
            column ->
                TypeDoubts.about(column, fixed.getOrDefault(column.name(), type(column).kind()))
                    .stream())
        .toList();
  }
}
