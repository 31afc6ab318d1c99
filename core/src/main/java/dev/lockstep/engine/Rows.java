package dev.lockstep.engine;

import dev.lockstep.types.ColumnType;
import java.util.UUID;

/**
 * A stream of rows from one engine to another. Each column must be read with the accessor for the
 * {@link JavaType} of its target type. A failed read must throw, and never look like the end of the
 * rows. Not thread-safe.
 */
public interface Rows extends AutoCloseable {
  /**
   * This constant and the next represent {@code infinity} and {@code -infinity} in dates and
   * timestamps.
   */
  long INFINITY = Long.MAX_VALUE;

  long MINUS_INFINITY = Long.MIN_VALUE;

  /** The Java form of a value. */
  enum JavaType {
    /**
     * Integers; booleans as 0 and 1; short decimals unscaled; dates in days and timestamps in
     * microseconds since 1970; times in microseconds since midnight.
     */
    LONG,
    DOUBLE,
    /** Bytes as they are. */
    BYTES,
    /**
     * Valid UTF-8. Decimals are plain digits, intervals "1 months 2 days 3 microseconds", and plain
     * lists JSON arrays of their elements' texts.
     */
    TEXT;

    public static JavaType of(ColumnType type) {
      return switch (type.kind()) {
        case BOOLEAN, SMALLINT, INTEGER, BIGINT, DATE -> LONG;
        case TIME, TIMESTAMP, TIMESTAMPTZ ->
            type.precision() > ColumnType.MICROSECONDS ? TEXT : LONG;
        case DECIMAL -> type.isShortDecimal() ? LONG : TEXT;
        case REAL, DOUBLE -> DOUBLE;
        case BYTES -> BYTES;
        case TEXT, INTERVAL, UUID, JSON, NESTED, OTHER -> TEXT;
      };
    }
  }

  /** Moves to the next row; false once every row has been read. */
  boolean next();

  boolean isNull(int column);

  long asLong(int column);

  double asDouble(int column);

  /**
   * The bytes of a {@link JavaType#BYTES} or {@link JavaType#TEXT} column; the caller keeps them.
   */
  byte[] asBytes(int column);

  @Override
  void close();
}
