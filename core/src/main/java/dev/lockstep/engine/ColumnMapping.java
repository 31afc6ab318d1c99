package dev.lockstep.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.types.ColumnType;
import java.util.function.UnaryOperator;

/**
 * Everything that one dialect does with the values of one type. Start from {@link #standard}, and
 * replace what differs. Each SQL form is a function from one expression to another.
 *
 * @param writer makes a statement's parameter, if the engine loads through plain JDBC
 * @param toText spells a value so that {@code fromText} restores it. States and tombstones store
 *     this text, so it must never change for a released dialect.
 * @param cursorOrder sorts a cursor by time or number, and is NULL for text that is not a time
 * @param limit finds the values of other engines that this type cannot hold
 */
public record ColumnMapping(
    ValueWriter writer,
    UnaryOperator<String> toText,
    UnaryOperator<String> fromText,
    UnaryOperator<String> cursorOrder,
    ValueLimit limit) {

  /** Converts a value that is not NULL to the Java object that the driver takes. */
  public interface ValueWriter {
    Object parameter(Rows rows, int column);
  }

  /**
   * Returns a mapping that converts with plain casts, moves values as they are, and has no limit.
   */
  public static ColumnMapping standard(Dialect dialect, ColumnType type) {
    ValueWriter writer =
        switch (Rows.JavaType.of(type)) {
          case LONG -> Rows::asLong;
          case DOUBLE -> Rows::asDouble;
          case BYTES -> Rows::asBytes;
          case TEXT -> (rows, column) -> new String(rows.asBytes(column), UTF_8);
        };
    return new ColumnMapping(writer, dialect::asText, type::cast, value -> value, ValueLimit.NONE);
  }

  public ColumnMapping withWriter(ValueWriter other) {
    return new ColumnMapping(other, toText, fromText, cursorOrder, limit);
  }

  public ColumnMapping withToText(UnaryOperator<String> other) {
    return new ColumnMapping(writer, other, fromText, cursorOrder, limit);
  }

  public ColumnMapping withFromText(UnaryOperator<String> other) {
    return new ColumnMapping(writer, toText, other, cursorOrder, limit);
  }

  public ColumnMapping withCursorOrder(UnaryOperator<String> other) {
    return new ColumnMapping(writer, toText, fromText, other, limit);
  }

  public ColumnMapping withLimit(ValueLimit other) {
    return new ColumnMapping(writer, toText, fromText, cursorOrder, other);
  }
}
