package dev.lockstep.lake.format;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Maps DuckDB types to types that Parquet stores exactly and that other readers support. */
public final class ParquetTypes {
  private ParquetTypes() {}

  /** Applies the mapping to every primitive type in a type, which may be nested. */
  public static String storable(String type, UnaryOperator<String> plain) {
    return TypeNames.parse("", type).mapTypes(plain).type();
  }

  /** Returns the type in which a primitive type is stored. */
  public static String storable(String type) {
    return switch (type) {
      case "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INTEGER",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "BLOB",
          "DATE",
          "TIME",
          "TIMESTAMP",
          "TIMESTAMP_NS",
          "TIMESTAMP WITH TIME ZONE",
          "UUID",
          "JSON" ->
          type;
      case "UTINYINT" -> "SMALLINT";
      case "USMALLINT" -> "INTEGER";
      case "UINTEGER" -> "BIGINT";
      case "UBIGINT" -> "DECIMAL(20,0)";
      // DuckDB would write these as doubles. A value of 39 digits fails its cast.
      case "HUGEINT", "UHUGEINT" -> "DECIMAL(38,0)";
      case "TIMESTAMP_S", "TIMESTAMP_MS" -> "TIMESTAMP";
      // This includes INTERVAL, which Parquet would truncate to milliseconds.
      default -> type.startsWith("DECIMAL(") ? type : "VARCHAR";
    };
  }

  public static String decimal(int precision, int scale) {
    return "DECIMAL(" + precision + "," + scale + ")";
  }

  /** The precision and the scale of a decimal type. */
  public static List<Integer> digits(String decimal) {
    return Stream.of(decimal.replaceAll("[^0-9,]", "").split(",")).map(Integer::valueOf).toList();
  }
}
