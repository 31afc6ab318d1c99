package dev.lockstep.warehouse.clickhouse;

import static dev.lockstep.types.ColumnType.VALUE;
import static java.util.stream.Collectors.joining;

import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.time.LocalDate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * ClickHouse's types, named without {@code Nullable} and {@code LowCardinality}.
 *
 * <p>Its own CAST wraps, clamps or rolls over a value that does not fit. The cast of each type here
 * gives NULL instead, or else a value that does not survive the way back.
 */
final class ClickHouseTypes {
  static final String ENGINE = "clickhouse";
  static final int MOST_DIGITS = 76;
  static final LocalDate FIRST_DATE = LocalDate.of(1900, 1, 1);
  static final LocalDate LAST_DATE = LocalDate.of(2299, 12, 31);

  /** ClickHouse has only instants. This other name of UTC marks a time that has no zone. */
  static final String NO_ZONE = "'Etc/UTC'";

  /** A String holds text or bytes. The comment of a column says which. */
  static final String BYTES_COMMENT = "bytes";

  private static final Pattern WRAPPER =
      Pattern.compile(
          "(?s)(?:Nullable|LowCardinality|SimpleAggregateFunction)\\((?:\\w+, )?(.*)\\)");
  private static final Pattern SIZED = Pattern.compile("(?s)(\\w+)(?:\\((\\d+)?(?:, ?(\\d+))?.*)?");
  private static final Pattern UNION = Pattern.compile("(?s)(Variant|Dynamic|Geometry)\\b.*");
  private static final Pattern LABEL = Pattern.compile("'(?:[^'\\\\]|\\\\.)*+'");
  private static final Pattern NEVER_NULLABLE =
      Pattern.compile(
          "(?s)(Array|Map|Tuple|Nested|Variant|Dynamic|AggregateFunction|Point|Ring|Geometry|(Multi)?(LineString|Polygon))\\b.*");

  /** Each cast in a statement asks for its type again. */
  private static final Map<String, ColumnType> PARSED = new ConcurrentHashMap<>();

  static final ColumnType BYTES = of(Kind.BYTES, 0, 0, "String");

  private ClickHouseTypes() {}

  static ColumnType parse(String spelling) {
    return PARSED.computeIfAbsent(spelling, ClickHouseTypes::read);
  }

  private static ColumnType read(String spelling) {
    Matcher wrapper = WRAPPER.matcher(spelling);
    Matcher sized = SIZED.matcher(spelling);
    if (wrapper.matches()) {
      return read(wrapper.group(1));
    } else if (!sized.matches()) {
      return of(Kind.OTHER, 0, 0, spelling);
    }
    int size = sized.group(2) == null ? 0 : Integer.parseInt(sized.group(2));
    return switch (sized.group(1)) {
      case "Bool" -> of(Kind.BOOLEAN, 0, 0, spelling);
      case "Int8", "UInt8", "Int16" -> of(Kind.SMALLINT, 0, 0, spelling);
      case "UInt16", "Int32" -> of(Kind.INTEGER, 0, 0, spelling);
      case "UInt32", "Int64" -> of(Kind.BIGINT, 0, 0, spelling);
      case "UInt64" -> of(Kind.DECIMAL, 20, 0, spelling);
      case "Int128", "UInt128" -> of(Kind.DECIMAL, 39, 0, spelling);
      case "Int256", "UInt256" -> of(Kind.DECIMAL, 78, 0, spelling);
      case "Decimal" -> of(Kind.DECIMAL, size, Integer.parseInt(sized.group(3)), spelling);
      case "Float32" -> of(Kind.REAL, 0, 0, spelling);
      case "Float64" -> of(Kind.DOUBLE, 0, 0, spelling);
      case "String" -> of(Kind.TEXT, 0, 0, spelling);
      // The type of a bare NULL, which no table can store.
      case "Nothing" -> read("String");
      case "Date", "Date32" -> of(Kind.DATE, 0, 0, spelling);
      case "DateTime", "DateTime64" ->
          of(spelling.contains(NO_ZONE) ? Kind.TIMESTAMP : Kind.TIMESTAMPTZ, size, 0, spelling);
      case "UUID" -> of(Kind.UUID, 0, 0, spelling);
      case "Array", "Map", "Tuple" -> of(Kind.NESTED, 0, 0, spelling);
      // A point is a tuple, and the other shapes are arrays of points.
      case "Point", "Ring", "LineString", "MultiLineString", "Polygon", "MultiPolygon" ->
          of(Kind.NESTED, 0, 0, spelling);
      default -> of(Kind.OTHER, 0, 0, spelling);
    };
  }

  /** False for an array and the like, which is empty where another type would be NULL. */
  static boolean allowsNull(ColumnType type) {
    return !NEVER_NULLABLE.matcher(type.sqlName()).matches();
  }

  /** True if each value has a type of its own, which its text does not tell. */
  static boolean isUnion(ColumnType type) {
    return type.engine().equals(ENGINE) && UNION.matcher(type.sqlName()).matches();
  }

  private static ColumnType of(Kind kind, int precision, int scale, String name) {
    String quoted = ClickHouseDialect.quoted(name, '\'');
    String cast = "accurateCastOrNull(" + VALUE + ", " + quoted + ")";
    if (NEVER_NULLABLE.matcher(name).matches()) {
      cast = "CAST(coalesce(%s, defaultValueOfTypeName(%s)), %2$s)".formatted(VALUE, quoted);
    } else if (name.equals("String")) {
      cast = "CAST(" + VALUE + " AS Nullable(String))";
    } else if (name.startsWith("Enum")) {
      // Even accurateCastOrNull throws for a text that is not one of the labels.
      String labels = LABEL.matcher(name).results().map(MatchResult::group).collect(joining(", "));
      cast =
          "accurateCastOrNull(if(toString(%1$s) IN (%2$s), toString(%1$s), NULL), %3$s)"
              .formatted(VALUE, labels, quoted);
    } else if (kind == Kind.DATE) {
      cast =
          "if(toString(%1$s) = left(toString(%2$s), 10) AND %1$s BETWEEN toDate32('%3$s') AND toDate32('%4$s'), %1$s, NULL)"
              .formatted(cast, VALUE, FIRST_DATE, LAST_DATE);
    } else if (name.startsWith("Decimal")) {
      // A cast checks only that the value fits the 4, 8, 16 or 32 bytes of the type.
      String most =
          "0" + "9".repeat(precision - scale) + (scale > 0 ? "." : "") + "9".repeat(scale);
      cast = "if(abs(%1$s) <= CAST('%2$s', %3$s), %1$s, NULL)".formatted(cast, most, quoted);
    }
    return new ColumnType(kind, precision, scale, ENGINE, name, null, cast);
  }
}
