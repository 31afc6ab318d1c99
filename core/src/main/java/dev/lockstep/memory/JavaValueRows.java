package dev.lockstep.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Rows;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Streams Java values to an engine. Throws for a value that does not fit its column exactly. */
final class JavaValueRows implements Rows {
  private static final long MICROS_PER_SECOND = 1_000_000;

  private final Iterator<List<@Nullable Object>> rows;
  private final List<Column> columns;
  private final Consumer<String> warnings;
  private List<@Nullable Object> row = List.of();

  /** The columns must already have the destination engine's types. */
  JavaValueRows(
      Iterator<List<@Nullable Object>> rows, List<Column> columns, Consumer<String> warnings) {
    this.rows = rows;
    this.columns = columns;
    this.warnings = warnings;
  }

  @Override
  public boolean next() {
    boolean more = rows.hasNext();
    row = more ? rows.next() : List.of();
    return more;
  }

  @Override
  public boolean isNull(int column) {
    return row.get(column) == null;
  }

  @Override
  public long asLong(int column) {
    Object value = requireNonNull(row.get(column));
    ColumnType type = columns.get(column).type();
    try {
      return switch (type.kind()) {
        case BOOLEAN -> (Boolean) value ? 1 : 0;
        case SMALLINT -> JavaTypes.asDecimal(value).shortValueExact();
        case INTEGER -> JavaTypes.asDecimal(value).intValueExact();
        case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
        case TIME -> micros(((LocalTime) value).toSecondOfDay(), (LocalTime) value, column);
        case TIMESTAMP ->
            micros(
                ((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC),
                (LocalDateTime) value,
                column);
        case TIMESTAMPTZ ->
            micros(
                ((TemporalAccessor) value).getLong(ChronoField.INSTANT_SECONDS),
                (TemporalAccessor) value,
                column);
        default -> JavaTypes.asDecimal(value).movePointRight(type.scale()).longValueExact();
      };
    } catch (ArithmeticException | ClassCastException | NumberFormatException e) {
      throw badValueError(column);
    }
  }

  private long micros(long seconds, TemporalAccessor time, int column) {
    int nanos = time.get(ChronoField.NANO_OF_SECOND);
    if (nanos % 1000 != 0) {
      warnings.accept(
          "The column \"%s\" is cut to microseconds, the highest precision that the destination holds."
              .formatted(columns.get(column).name()));
    }
    return Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), nanos / 1000);
  }

  @Override
  public double asDouble(int column) {
    boolean narrow = columns.get(column).type().kind() == Kind.REAL;
    if ((row.get(column) instanceof Double && !narrow) || row.get(column) instanceof Float) {
      return ((Number) requireNonNull(row.get(column))).doubleValue();
    }
    throw badValueError(column);
  }

  @Override
  public byte[] asBytes(int column) {
    Object value = requireNonNull(row.get(column));
    ColumnType type = columns.get(column).type();
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    try {
      String text = value instanceof Enum<?> constant ? constant.name() : value.toString();
      if (type.kind() == Kind.DECIMAL || value instanceof BigDecimal) {
        BigDecimal number = JavaTypes.asDecimal(value);
        text =
            (type.precision() == 0
                    ? number
                    : number.setScale(type.scale(), RoundingMode.UNNECESSARY))
                .toPlainString();
      }
      // String.getBytes would put a question mark in place of half a surrogate pair.
      ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return bytes;
    } catch (ArithmeticException | NumberFormatException | CharacterCodingException e) {
      throw badValueError(column);
    }
  }

  private LockstepException badValueError(int column) {
    return Errors.refused(
        "The column \"%s\" holds \"%s\", which %s cannot hold exactly. Correct the value.",
        columns.get(column).name(),
        Words.value(String.valueOf(row.get(column))),
        columns.get(column).type());
  }

  @Override
  public void close() {}
}
