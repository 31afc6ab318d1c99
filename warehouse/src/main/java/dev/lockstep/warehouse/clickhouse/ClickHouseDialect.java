package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.ValueLimit;
import dev.lockstep.sql.TextValues;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ClickHouse's SQL, under the settings of a {@link ClickHouseSession}. */
final class ClickHouseDialect implements Dialect {
  static final ClickHouseDialect INSTANCE = new ClickHouseDialect();

  private static final String PRODUCT = "ClickHouse";
  private static final Set<Feature> FEATURES =
      Set.of(Feature.HASH_JOIN, Feature.SPARSE_INDEX, Feature.CASTS_TO_NULL);

  /** The parser would take the hour 25 for the next day, and the year 0 for the current one. */
  private static final String VALID_TIME =
      "(?:000[1-9]|00[1-9]\\d|0[1-9]\\d\\d|[1-9]\\d{3})-\\d\\d-\\d\\d(?:[ T](?:[01]\\d|2[0-3]):[0-5]\\d.*)?";

  private static final ValueLimit DATES =
      new ValueLimit() {
        @Override
        public @Nullable String violation(long day) {
          return day >= ClickHouseTypes.FIRST_DATE.toEpochDay()
                  && day <= ClickHouseTypes.LAST_DATE.toEpochDay()
              ? null
              : "which is outside the years 1900 to 2299 of a date in ClickHouse (the option types can make the column text)";
        }
      };

  private ClickHouseDialect() {}

  @Override
  public String name() {
    return ClickHouseTypes.ENGINE;
  }

  @Override
  public Set<Feature> features() {
    return FEATURES;
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    if (kind == Kind.BYTES) {
      return ClickHouseTypes.BYTES;
    }
    boolean isDecimal =
        precision > 0
            && precision <= ClickHouseTypes.MOST_DIGITS
            && scale >= 0
            && scale <= precision;
    return ClickHouseTypes.parse(
        switch (kind) {
          case BOOLEAN -> "Bool";
          case SMALLINT -> "Int16";
          case INTEGER -> "Int32";
          case BIGINT -> "Int64";
          case DECIMAL -> isDecimal ? "Decimal(" + precision + ", " + scale + ")" : "String";
          case REAL -> "Float32";
          case DOUBLE -> "Float64";
          case DATE -> "Date32";
          case TIMESTAMP -> "DateTime64(" + precision + ", " + ClickHouseTypes.NO_ZONE + ")";
          case TIMESTAMPTZ -> "DateTime64(" + precision + ", 'UTC')";
          case UUID -> "UUID";
          default -> "String";
        });
  }

  @Override
  public ColumnType stagingType(ColumnType source) {
    if (ClickHouseTypes.isUnion(source)) {
      return type(Kind.TEXT);
    }
    return source.element() == null
        ? Dialect.super.stagingType(source)
        : TextValues.listIn(type(Kind.JSON), source.element());
  }

  @Override
  public boolean replacesNull(ColumnType type) {
    return !ClickHouseTypes.allowsNull(type) && !ClickHouseTypes.isUnion(type);
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    ColumnMapping plain = ColumnMapping.standard(this, type);
    return switch (type.kind()) {
      case BOOLEAN -> plain.withToText(value -> asText("toBool(" + value + ")"));
      case DECIMAL ->
          type.scale() == 0
              ? plain
              : plain.withToText(value -> "toDecimalString(" + value + ", " + type.scale() + ")");
      case TEXT -> plain.withCursorOrder(text -> parsedTime(text, type(Kind.TIMESTAMP)));
      case BYTES ->
          plain
              .withToText(value -> "concat('\\\\x', lower(hex(" + value + ")))")
              .withFromText(text -> "unhex(substring(" + text + ", 3))");
      case DATE -> plain.withLimit(DATES);
      case TIMESTAMP, TIMESTAMPTZ ->
          plain
              .withToText(value -> timeAsText(value, type))
              .withFromText(text -> parsedTime(text, type))
              .withCursorOrder(value -> inUtc(value, type))
              .withLimit(TextValues.calendar(type.kind(), PRODUCT));
      case NESTED ->
          type.element() != null
              ? plain
              : plain
                  .withToText(value -> "toJSONString(" + value + ")")
                  .withFromText(
                      text ->
                          "JSONExtract(ifNull(%s, ''), %s)"
                              .formatted(text, literal(type.sqlName())));
      default -> plain;
    };
  }

  private String timeAsText(String value, ColumnType type) {
    String text =
        "replaceRegexpOne(toString(%s), '[.]0+$|([.][0-9]*[1-9])0+$', '\\\\1')"
            .formatted(inUtc(value, type));
    return type.kind() == Kind.TIMESTAMP ? text : "concat(" + text + ", '+00')";
  }

  /** A text without an offset is in UTC, whatever the zone of the type. */
  private String parsedTime(String text, ColumnType type) {
    ColumnType utc = type(type.kind(), Math.max(type.precision(), ColumnType.MICROSECONDS), 0);
    String valid =
        "if(%s AND %s, %s, NULL)"
            .formatted(
                matches(text, VALID_TIME),
                matches(text, "[-0-9 T:.]*" + IsoTime.OFFSET_PATTERN + "?"),
                text);
    return type.sameAs(utc) ? utc.cast(valid) : type.cast(utc.cast(valid));
  }

  /** Converts a value from its {@link RowBinaryWriter#carrier}. */
  String fromCarrier(String value, ColumnType type) {
    return RowBinaryWriter.carrier(type).kind() == Kind.TEXT
        ? fromText(value, type)
        : type.cast(value);
  }

  /** Returns the definition of a column that allows NULL if its type can. */
  String definition(Column column) {
    return definition(column, ClickHouseTypes.allowsNull(column.type()));
  }

  String definition(Column column, boolean allowsNull) {
    ColumnType type = column.type();
    return quote(column)
        + (allowsNull ? " Nullable(" + type + ")" : " " + type)
        + (type.kind() == Kind.BYTES ? " COMMENT " + literal(ClickHouseTypes.BYTES_COMMENT) : "");
  }

  static String quoted(String text, char quote) {
    String escaped =
        text.replace("\\", "\\\\").replace("" + quote, "\\" + quote).replace("\0", "\\0");
    return quote + escaped + quote;
  }

  @Override
  public String quote(String name) {
    return quoted(name, '"');
  }

  @Override
  public String literal(String text) {
    return quoted(text, '\'');
  }

  /** A literal with a point would be a double, and a Date32 does not hold every cursor. */
  @Override
  public String cursorLiteral(CursorValue value) {
    if (value instanceof CursorValue.Temporal time) {
      return timeLiteral(time, ColumnType.MICROSECONDS);
    }
    BigDecimal number = new BigDecimal(value.toString());
    return number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE
        ? "(" + value + ")"
        : "toDecimal256('%s', %s)".formatted(value, number.scale());
  }

  @Override
  public String cursorLiteral(CursorValue value, List<ColumnType> types) {
    if (value instanceof CursorValue.Temporal time) {
      return timeLiteral(
          time,
          types.stream()
              .filter(type -> type.kind().isDateOrTimestamp())
              .mapToInt(ColumnType::precision)
              .reduce(ColumnType.MICROSECONDS, Math::max));
    }
    return types.stream().anyMatch(type -> type.kind().isFloat())
        ? "toFloat64('" + value + "')"
        : cursorLiteral(value);
  }

  /** More digits than the column has would make a comparison overflow after the year 2262. */
  private String timeLiteral(CursorValue.Temporal time, int digits) {
    return "toDateTime64(%s, %s, 'UTC')".formatted(literal(IsoTime.format(time.time())), digits);
  }

  @Override
  public String cursorOrder(CursorValue value, List<ColumnType> types) {
    return cursorLiteral(value, types);
  }

  @Override
  public String inUtc(String value, ColumnType type) {
    return type.kind() == Kind.TIMESTAMPTZ && !type.sqlName().endsWith("'UTC')")
        ? "toTimeZone(" + value + ", 'UTC')"
        : value;
  }

  @Override
  public Optional<String> epochMicros(String time) {
    return Optional.of("toUnixTimestamp64Micro(toDateTime64(" + time + ", 6, 'UTC'))");
  }

  @Override
  public String isFinite(String number) {
    return "isFinite(toFloat64(" + number + "))";
  }

  @Override
  public String asBoolean(String condition) {
    return "toBool(ifNull(" + condition + ", 0))";
  }

  /** Only NaN differs from itself. */
  @Override
  public String differs(String left, String right) {
    return "(%1$s IS DISTINCT FROM %2$s AND NOT ifNull(%1$s != %1$s AND %2$s != %2$s, 0))"
        .formatted(left, right);
  }

  @Override
  public Optional<String> isIn(List<String> values, String query) {
    List<String> conditions = Sql.each(values, value -> value + " IS NOT NULL");
    conditions.add(isRowOf(values, query));
    return Optional.of("(" + String.join(" AND ", conditions) + ")");
  }

  @Override
  public String joined(List<String> texts) {
    return "arrayStringConcat([" + String.join(", ", texts) + "], '|')";
  }

  @Override
  public String substringBefore(String text, String character) {
    return "substringIndex(" + text + ", " + character + ", 1)";
  }

  @Override
  public String regexpRemove(String text, String pattern) {
    return "replaceRegexpAll(" + text + ", " + pattern + ", '')";
  }

  @Override
  public String trimmed(String text, String character) {
    return "trimBoth(" + text + ", " + character + ")";
  }

  @Override
  public String trimmedAtEnd(String text, String character) {
    return "trimRight(" + text + ", " + character + ")";
  }

  @Override
  public String digest(String text) {
    return "lower(hex(MD5(" + text + ")))";
  }

  @Override
  public String sumOfHashes(String text) {
    return "sum(sipHash64(" + text + "))";
  }

  @Override
  public String bytewise(String text) {
    return text;
  }

  @Override
  public String matches(String text, String pattern) {
    return "match(" + text + ", " + literal("(?s)^(?:" + pattern + ")$") + ")";
  }
}
