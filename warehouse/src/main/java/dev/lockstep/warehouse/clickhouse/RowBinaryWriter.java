package dev.lockstep.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Rows;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Encodes rows in the format RowBinary, for columns that all allow NULL. Not thread-safe. */
final class RowBinaryWriter {
  private static final int BATCH_BYTES = 16 << 20;

  /** The NULL flag, and the widest decimal or a text's length. */
  private static final int MOST_FIXED_BYTES = 33;

  private final Rows rows;
  private final ColumnType[] types;
  private ByteBuffer out = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private boolean hasEnded;

  RowBinaryWriter(Rows rows, List<ColumnType> types) {
    this.rows = rows;
    this.types = types.toArray(new ColumnType[0]);
  }

  static boolean canWrite(ColumnType type) {
    return carrier(type).sqlName().equals(type.sqlName());
  }

  /**
   * Returns a type that this class can write, and whose values {@link Rows} has in the same form.
   */
  static ColumnType carrier(ColumnType type) {
    ClickHouseDialect dialect = ClickHouseDialect.INSTANCE;
    return switch (type.kind()) {
      case DECIMAL -> dialect.type(Kind.DECIMAL, type.precision(), type.scale());
      case UUID, BYTES -> dialect.type(type.kind());
      default ->
          dialect.type(Rows.JavaType.of(type) == Rows.JavaType.TEXT ? Kind.TEXT : type.kind());
    };
  }

  boolean hasEnded() {
    return hasEnded;
  }

  /** Returns the next few megabytes of whole rows. The last batch may be empty. */
  byte[] nextBatch() {
    out.clear();
    while (!hasEnded && out.position() < BATCH_BYTES) {
      hasEnded = !rows.next();
      for (int column = 0; !hasEnded && column < types.length; column++) {
        reserve(MOST_FIXED_BYTES);
        boolean isNull = rows.isNull(column);
        out.put((byte) (isNull ? 1 : 0));
        if (!isNull) {
          write(column, types[column]);
        }
      }
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  private void write(int column, ColumnType type) {
    switch (type.kind()) {
      case BOOLEAN -> out.put((byte) rows.asLong(column));
      case SMALLINT -> out.putShort((short) rows.asLong(column));
      case INTEGER, DATE -> out.putInt((int) rows.asLong(column));
      case BIGINT, TIMESTAMP, TIMESTAMPTZ -> out.putLong(rows.asLong(column));
      case REAL -> out.putFloat((float) rows.asDouble(column));
      case DOUBLE -> out.putDouble(rows.asDouble(column));
      case DECIMAL -> writeDecimal(column, type);
      case UUID -> {
        UUID uuid = UUID.fromString(new String(rows.asBytes(column), UTF_8));
        out.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
      }
      default -> writeBytes(TextValues.of(rows.asBytes(column), type));
    }
  }

  /** A decimal is its unscaled value, in 4, 8, 16 or 32 bytes. */
  private void writeDecimal(int column, ColumnType type) {
    if (type.precision() <= 9) {
      out.putInt(Math.toIntExact(rows.asLong(column)));
    } else if (type.isShortDecimal()) {
      out.putLong(rows.asLong(column));
    } else {
      BigInteger unscaled =
          TextValues.decimal(rows, column, type)
              .setScale(type.scale(), RoundingMode.UNNECESSARY)
              .unscaledValue();
      int bits = type.precision() <= ColumnType.MAX_PORTABLE_DIGITS ? 128 : 256;
      for (int shift = 0; shift < bits; shift += Long.SIZE) {
        out.putLong(unscaled.shiftRight(shift).longValue());
      }
    }
  }

  private void writeBytes(byte[] value) {
    int length = value.length;
    for (; length > 0x7f; length >>>= 7) {
      out.put((byte) (length | 0x80));
    }
    out.put((byte) length);
    reserve(value.length);
    out.put(value);
  }

  private void reserve(int bytes) {
    if (out.remaining() < bytes) {
      int capacity = Math.addExact(out.position(), Math.max(bytes, out.position()));
      out = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(out.flip());
    }
  }
}
