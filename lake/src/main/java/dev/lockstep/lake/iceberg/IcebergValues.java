package dev.lockstep.lake.iceberg;

import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.format.Bounds;
import dev.lockstep.text.IsoTime;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Converts values between Iceberg's Java representation, text and SQL. */
final class IcebergValues {
  private IcebergValues() {}

  /**
   * Returns SQL that formats a value as the text that {@link #parse} reads. It raises an error for
   * an infinite date or timestamp, which would otherwise become NULL.
   */
  static String textSql(Type type, String value, String column, Dialect dialect) {
    String number =
        switch (type.typeId()) {
          case DATE -> value + " - DATE '1970-01-01'";
          case TIME, TIMESTAMP -> "epoch_us(" + value + ")";
          case TIMESTAMP_NANO -> "epoch_ns(" + value + ")";
          case BINARY, FIXED -> "hex(" + value + ")";
          default -> value;
        };
    boolean mayBeInfinite =
        List.of(Type.TypeID.DATE, Type.TypeID.TIMESTAMP, Type.TypeID.TIMESTAMP_NANO)
            .contains(type.typeId());
    return mayBeInfinite
        ? "CASE WHEN isinf(%s) THEN error(%s) ELSE %s END"
            .formatted(
                value,
                dialect.literal(
                    "The column \"" + column + "\" holds infinity, which no partition can"),
                dialect.asText(number))
        : dialect.asText(number);
  }

  static String text(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().withUpperCase().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  static Object parse(Type type, String text) {
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER, DATE -> Integer.valueOf(text);
      case LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(javaFloat(text));
      case DOUBLE -> Double.valueOf(javaFloat(text));
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case UUID -> UUID.fromString(text);
      case BINARY, FIXED -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
      default -> text;
    };
  }

  private static String javaFloat(String text) {
    return text.replaceFirst("inf$", "Infinity").replaceFirst("-?nan", "NaN");
  }

  /** Returns SQL that gives the value when it is cast to the column's type. */
  static String sql(Type type, @Nullable Object value, Dialect dialect) {
    if (value == null || !type.isPrimitiveType()) {
      return "NULL";
    }
    return switch (type.typeId()) {
      case DATE -> "DATE '1970-01-01' + " + value;
      case TIME -> "TIME '00:00:00' + to_microseconds(" + value + ")";
      case TIMESTAMP -> "make_timestamp(" + value + ")";
      case TIMESTAMP_NANO -> "make_timestamp_ns(" + value + ")";
      case BINARY, FIXED -> "unhex('" + text(value) + "')";
      default -> dialect.literal(text(value));
    };
  }

  /** Formats a value as text for {@link Bounds}. */
  static String boundText(Type type, Object value) {
    return switch (type.typeId()) {
      case DATE -> DateTimeUtil.dateFromDays((Integer) value).toString();
      case TIMESTAMP -> IsoTime.format(DateTimeUtil.timestampFromMicros((Long) value));
      case TIMESTAMP_NANO -> IsoTime.format(DateTimeUtil.timestampFromNanos((Long) value));
      default -> text(value);
    };
  }

  /**
   * The inverse of {@link #boundText}. Returns empty for the time 24:00, which Iceberg cannot
   * represent.
   */
  static Optional<Object> bound(Type type, String text) {
    return switch (type.typeId()) {
      case DATE -> Optional.of(DateTimeUtil.daysFromDate(Bounds.parseUtc(text).toLocalDate()));
      case TIME ->
          text.startsWith("24")
              ? Optional.empty()
              : Optional.of(DateTimeUtil.microsFromTime(LocalTime.parse(text)));
      case TIMESTAMP -> Optional.of(DateTimeUtil.microsFromTimestamp(Bounds.parseUtc(text)));
      case TIMESTAMP_NANO -> Optional.of(DateTimeUtil.nanosFromTimestamp(Bounds.parseUtc(text)));
      default -> Optional.of(parse(type, text));
    };
  }
}
