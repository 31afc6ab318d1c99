package dev.lockstep.memory;

import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.UUID;

/** The column types of Java values. */
final class JavaTypes {

  private static final Map<Class<?>, Kind> KINDS =
      Map.ofEntries(
          Map.entry(Boolean.class, Kind.BOOLEAN),
          Map.entry(Byte.class, Kind.SMALLINT),
          Map.entry(Short.class, Kind.SMALLINT),
          Map.entry(Integer.class, Kind.INTEGER),
          Map.entry(Long.class, Kind.BIGINT),
          Map.entry(BigInteger.class, Kind.DECIMAL),
          Map.entry(BigDecimal.class, Kind.DECIMAL),
          Map.entry(Float.class, Kind.REAL),
          Map.entry(Double.class, Kind.DOUBLE),
          Map.entry(String.class, Kind.TEXT),
          Map.entry(Character.class, Kind.TEXT),
          Map.entry(byte[].class, Kind.BYTES),
          Map.entry(LocalDate.class, Kind.DATE),
          Map.entry(LocalTime.class, Kind.TIME),
          Map.entry(LocalDateTime.class, Kind.TIMESTAMP),
          Map.entry(Instant.class, Kind.TIMESTAMPTZ),
          Map.entry(OffsetDateTime.class, Kind.TIMESTAMPTZ),
          Map.entry(ZonedDateTime.class, Kind.TIMESTAMPTZ),
          Map.entry(UUID.class, Kind.UUID));

  private JavaTypes() {}

  /** Returns the column kind for a Java class, or throws if there is none. */
  static Kind kind(Class<?> type, String column) {
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    Kind kind = Enum.class.isAssignableFrom(boxed) ? Kind.TEXT : KINDS.get(boxed);
    if (kind == null) {
      throw Errors.refused(
          "The column \"%s\" holds a %s, which has no column type. Give a number, a string, a"
              + " boolean, bytes, a UUID, an enum or a java.time value.",
          column, type.getName());
    }
    return kind;
  }

  static ColumnType type(Kind kind) {
    return new ColumnType(kind, ColumnType.defaultPrecision(kind), 0, "java", kind.name());
  }

  /** A decimal with room to grow beyond the digits that were seen. */
  static ColumnType decimal(int wholeDigits, int scale) {
    int precision = ColumnType.inferredPrecision(wholeDigits + scale);
    return new ColumnType(
        Kind.DECIMAL, precision, scale, "java", "DECIMAL(" + precision + "," + scale + ")");
  }

  static BigDecimal asDecimal(Object number) {
    return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
  }
}
