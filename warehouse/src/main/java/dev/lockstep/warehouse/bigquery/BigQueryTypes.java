package dev.lockstep.warehouse.bigquery;

import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.UUID;

/** BigQuery's types. Every cast to one gives NULL for a value that it cannot hold. */
final class BigQueryTypes {
  static final String ENGINE = "bigquery";
  private static final String STRING = "STRING";
  private static final int NUMERIC_WHOLE_DIGITS = 29;
  private static final int NUMERIC_SCALE = 9;
  private static final int BIGNUMERIC_DIGITS = 38;

  private BigQueryTypes() {}

  /** JSON is kept as text, because BigQuery's own type rounds numbers and drops repeated names. */
  static ColumnType of(Kind kind, int precision, int scale) {
    return switch (kind) {
      case BOOLEAN -> plain(kind, "BOOL");
      case SMALLINT, INTEGER, BIGINT -> plain(kind, "INT64");
      case REAL, DOUBLE -> plain(kind, "FLOAT64");
      case DECIMAL -> decimalFor(precision, scale);
      case BYTES, DATE, TIME -> plain(kind, kind.name());
      case TIMESTAMP -> plain(kind, "DATETIME");
      case TIMESTAMPTZ -> plain(kind, "TIMESTAMP");
      case TEXT, INTERVAL, UUID, JSON, NESTED, OTHER -> plain(Kind.TEXT, STRING);
    };
  }

  private static ColumnType plain(Kind kind, String name) {
    return sized(kind, ColumnType.defaultPrecision(kind), 0, name, safeCast(name));
  }

  private static ColumnType sized(Kind kind, int precision, int scale, String name, String cast) {
    return new ColumnType(kind, precision, scale, ENGINE, name, null, cast);
  }

  private static String safeCast(String name) {
    return "SAFE_CAST(" + ColumnType.VALUE + " AS " + name + ")";
  }

  private static ColumnType decimalFor(int precision, int scale) {
    int places = Math.max(0, scale);
    int whole = Math.max(1, precision - scale);
    if (precision == 0) {
      return plain(Kind.DECIMAL, "BIGNUMERIC");
    } else if (whole <= NUMERIC_WHOLE_DIGITS && places <= NUMERIC_SCALE) {
      return decimal("NUMERIC", whole + places, places);
    }
    return Math.max(whole, places) <= BIGNUMERIC_DIGITS
        ? decimal("BIGNUMERIC", whole + places, places)
        : plain(Kind.TEXT, STRING);
  }

  /** A cast takes no size, so this one rounds and tests the range as the column would. */
  private static ColumnType decimal(String name, int precision, int scale) {
    String greatest = "9".repeat(precision - scale) + "." + "9".repeat(scale) + "0";
    String rounded = "SAFE.ROUND(" + safeCast(name) + ", " + scale + ")";
    String cast =
        "IF(%1$s BETWEEN %2$s '-%3$s' AND %2$s '%3$s', %1$s, NULL)"
            .formatted(rounded, name, greatest);
    return sized(Kind.DECIMAL, precision, scale, name + "(" + precision + "," + scale + ")", cast);
  }

  /**
   * Whether it is an ARRAY, a STRUCT or BigQuery's own JSON, and not text that holds such values.
   */
  static boolean isWrittenAsJson(ColumnType type) {
    return type.kind() == Kind.JSON
        || (type.kind() == Kind.NESTED && !type.sqlName().equals(STRING));
  }

  /** Returns the columns of a resource that has a schema: a table, a result or a dry run. */
  static List<Column> columns(Json resource) {
    return resource.object("schema").filter(schema -> schema.has("fields")).stream()
        .flatMap(schema -> schema.objects("fields").stream())
        .map(BigQueryTypes::column)
        .toList();
  }

  private static Column column(Json field) {
    Column column = new Column(field.text("name"), type(field));
    column =
        "REQUIRED".equals(field.textOrNull("mode")) ? column.with(Column.Trait.NOT_NULL) : column;
    return field.scalar("collation").orElse("").isEmpty()
        ? column
        : column.with(Column.Trait.COLLATED);
  }

  private static ColumnType type(Json field) {
    ColumnType single = single(field);
    return "REPEATED".equals(field.textOrNull("mode"))
        ? plain(Kind.NESTED, "ARRAY<" + withoutSize(single) + ">")
        : single;
  }

  static String withoutSize(ColumnType type) {
    return type.sqlName().replaceFirst("^(\\w+)\\(.*", "$1");
  }

  private static ColumnType single(Json field) {
    String name = field.text("type");
    int precision = (int) Jobs.number(field, "precision");
    int length = (int) Math.min(Integer.MAX_VALUE, Jobs.number(field, "maxLength"));
    if (precision > 0) {
      return decimal(name, precision, (int) Jobs.number(field, "scale"));
    }
    return switch (name) {
      case "BOOLEAN", "BOOL" -> of(Kind.BOOLEAN, 0, 0);
      case "INTEGER", "INT64" -> of(Kind.BIGINT, 0, 0);
      case "FLOAT", "FLOAT64" -> of(Kind.DOUBLE, 0, 0);
      case "NUMERIC" ->
          sized(
              Kind.DECIMAL,
              NUMERIC_WHOLE_DIGITS + NUMERIC_SCALE,
              NUMERIC_SCALE,
              name,
              safeCast(name));
      case "BIGNUMERIC" -> of(Kind.DECIMAL, 0, 0);
      case STRING ->
          sized(
              Kind.TEXT, length, 0, length == 0 ? name : name + "(" + length + ")", safeCast(name));
      case "BYTES", "DATE", "TIME", "JSON" -> plain(Kind.valueOf(name), name);
      case "DATETIME" -> of(Kind.TIMESTAMP, 0, 0);
      case "TIMESTAMP" -> of(Kind.TIMESTAMPTZ, 0, 0);
      case "RECORD", "STRUCT" ->
          plain(
              Kind.NESTED,
              "STRUCT<" + Sql.list(field.objects("fields"), BigQueryTypes::part) + ">");
      default ->
          plain(
              Kind.OTHER,
              name
                  + field
                      .object("rangeElementType")
                      .map(of -> "<" + of.text("type") + ">")
                      .orElse(""));
    };
  }

  private static String part(Json field) {
    return BigQueryDialect.INSTANCE.quote(field.text("name")) + " " + withoutSize(type(field));
  }
}
