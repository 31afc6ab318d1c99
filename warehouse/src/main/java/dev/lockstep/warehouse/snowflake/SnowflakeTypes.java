package dev.lockstep.warehouse.snowflake;

import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Snowflake's types, from the way that DESCRIBE spells them. */
final class SnowflakeTypes {
  static final String ENGINE = "snowflake";

  /** What VARCHAR and BINARY hold when they are declared without a length. */
  static final int TEXT_BYTES = 16 << 20;

  static final int BINARY_BYTES = 8 << 20;

  /**
   * Integers are created with this many digits, and not with the 38 of Snowflake's BIGINT, so that
   * they can be told from decimals.
   */
  static final int BIGINT_DIGITS = 19;

  private static final Pattern SIZED = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?");

  private SnowflakeTypes() {}

  static ColumnType of(String spelling) {
    Matcher parts = SIZED.matcher(spelling);
    if (!parts.matches()) {
      return new ColumnType(Kind.OTHER, 0, 0, ENGINE, spelling);
    }
    return of(parts.group(1), orZero(parts.group(2)), orZero(parts.group(3)));
  }

  private static int orZero(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  /** Returns a type by its name and the numbers that follow it. */
  static ColumnType of(String name, int size, int scale) {
    return switch (name) {
      case "NUMBER" ->
          number(scale == 0 && size <= BIGINT_DIGITS ? Kind.BIGINT : Kind.DECIMAL, size, scale);
      case "FLOAT", "DOUBLE" -> sized(Kind.DOUBLE, "DOUBLE", 0);
      case "VARCHAR" -> sized(Kind.TEXT, name, size < TEXT_BYTES ? size : 0);
      case "BINARY" -> sized(Kind.BYTES, name, size < BINARY_BYTES ? size : 0);
      case "BOOLEAN", "DATE" -> sized(Kind.valueOf(name), name, 0);
      case "TIME" -> time(Kind.TIME, name, size);
      case "TIMESTAMP_NTZ" -> time(Kind.TIMESTAMP, name, size);
      case "TIMESTAMP_LTZ", "TIMESTAMP_TZ" -> time(Kind.TIMESTAMPTZ, name, size);
      // VARIANT is not Kind.JSON, because it rounds long numbers and keeps no order of keys.
      default -> new ColumnType(Kind.OTHER, 0, 0, ENGINE, name);
    };
  }

  /**
   * A cast to it gives NULL for a value that does not fit, so that a query can find that row. Only
   * text can be cast in this way.
   */
  static ColumnType number(Kind kind, int precision, int scale) {
    String name = "NUMBER(" + precision + "," + scale + ")";
    return new ColumnType(
        kind,
        kind == Kind.DECIMAL ? precision : 0,
        scale,
        ENGINE,
        name,
        null,
        tryCast(ColumnType.VALUE, name));
  }

  static String tryCast(String value, String type) {
    return "TRY_CAST(CAST(" + value + " AS VARCHAR) AS " + type + ")";
  }

  private static ColumnType sized(Kind kind, String name, int length) {
    return new ColumnType(kind, length, 0, ENGINE, length == 0 ? name : name + "(" + length + ")");
  }

  private static ColumnType time(Kind kind, String name, int digits) {
    return new ColumnType(kind, digits, 0, ENGINE, name + "(" + digits + ")");
  }
}
