package dev.lockstep.sql.mysql.binlog;

import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A type of event that holds changed rows.
 *
 * @param hasExtraData true for MySQL's second version of these events
 * @param isPartial true if a JSON value may be logged as an edit of the old one
 */
record RowsEvent(Change change, boolean hasExtraData, boolean isCompressed, boolean isPartial) {
  enum Change {
    INSERT,
    UPDATE,
    DELETE
  }

  /**
   * The wanted columns of one row, by their place in the table. A column is absent if a minimal row
   * image leaves it out, and null if it is NULL.
   */
  record Row(
      Change change,
      Map<Integer, byte @Nullable []> before,
      Map<Integer, byte @Nullable []> after) {}

  static Optional<RowsEvent> ofType(int type) {
    Change[] changes = Change.values();
    return Optional.ofNullable(
        switch (type) {
          case 23, 24, 25 -> new RowsEvent(changes[type - 23], false, false, false);
          case 30, 31, 32 -> new RowsEvent(changes[type - 30], true, false, false);
          case 39 -> new RowsEvent(Change.UPDATE, true, false, true);
          case 166, 167, 168 -> new RowsEvent(changes[type - 166], false, true, false);
          default -> null;
        });
  }

  /** Reads the rows from a body, of which the table's id has been read. */
  void read(Bytes body, List<LoggedColumn> columns, BitSet wanted, Consumer<Row> receiver)
      throws IOException {
    body.skip(2);
    if (hasExtraData) {
      body.skip(body.littleEndian(2) - 2);
    }
    int width = (int) body.packed();
    BitSet inBefore = change == Change.INSERT ? new BitSet() : body.bitmap(width);
    BitSet inAfter = change == Change.DELETE ? new BitSet() : body.bitmap(width);
    Bytes rows = isCompressed ? Compression.inflate(body) : body;
    if (inBefore.isEmpty() && inAfter.isEmpty()) {
      // A row of nothing but defaults takes no bytes in a minimal image.
      receiver.accept(new Row(change, new HashMap<>(), new HashMap<>()));
      return;
    }
    while (rows.remaining() > 0) {
      Map<Integer, byte @Nullable []> before = image(rows, columns, inBefore, wanted);
      if (isPartial && (rows.packed() & 1) != 0) {
        rows.bitmap((int) columns.stream().filter(c -> c.type() == LoggedColumn.JSON).count());
      }
      receiver.accept(new Row(change, before, image(rows, columns, inAfter, wanted)));
    }
  }

  private static Map<Integer, byte @Nullable []> image(
      Bytes rows, List<LoggedColumn> columns, BitSet present, BitSet wanted) {
    Map<Integer, byte @Nullable []> values = new HashMap<>();
    BitSet nulls = rows.bitmap(present.cardinality());
    int index = 0;
    for (int column = present.nextSetBit(0); column >= 0; column = present.nextSetBit(column + 1)) {
      boolean isNull = nulls.get(index++);
      long length = isNull ? 0 : columns.get(column).readLength(rows);
      if (wanted.get(column)) {
        values.put(column, isNull ? null : rows.take(length));
      } else {
        rows.skip(length);
      }
    }
    return values;
  }
}
