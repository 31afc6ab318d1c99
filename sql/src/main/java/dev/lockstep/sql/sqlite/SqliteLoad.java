package dev.lockstep.sql.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.engine.Rows;
import dev.lockstep.sql.TextValues;
import dev.lockstep.types.ColumnType;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Appends rows to a table, in batches of a limited size in bytes. */
final class SqliteLoad {
  private static final int BATCH_BYTES = 1 << 20;

  /** The estimated memory overhead of each bound value. */
  private static final int VALUE_BYTES = 32;

  private SqliteLoad() {}

  static long into(PreparedStatement insert, List<ColumnType> types, Rows rows)
      throws SQLException {
    long count = 0;
    long bytes = 0;
    for (; rows.next(); count++) {
      for (int column = 0; column < types.size(); column++) {
        Object value = rows.isNull(column) ? null : value(rows, column, types.get(column));
        insert.setObject(column + 1, value);
        bytes +=
            VALUE_BYTES
                + (value instanceof String text
                    ? text.length()
                    : value instanceof byte[] blob ? blob.length : 0);
      }
      insert.addBatch();
      if (bytes > BATCH_BYTES) {
        insert.executeBatch();
        bytes = 0;
      }
    }
    insert.executeBatch();
    return count;
  }

  private static Object value(Rows rows, int column, ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> rows.asLong(column);
      case REAL, DOUBLE -> rows.asDouble(column);
      case BYTES -> rows.asBytes(column);
      case DATE, TIME, TIMESTAMP -> TextValues.of(rows.asLong(column), type);
      case TIMESTAMPTZ -> TextValues.of(rows.asLong(column), type) + StorageFormat.UTC;
      case DECIMAL -> {
        BigDecimal number =
            type.isShortDecimal()
                ? BigDecimal.valueOf(rows.asLong(column), type.scale())
                : new BigDecimal(new String(rows.asBytes(column), UTF_8));
        yield SqliteDialect.isTextDecimal(type)
            ? number.setScale(type.scale()).toPlainString()
            : StorageFormat.asNumber(number);
      }
      default -> new String(TextValues.of(rows.asBytes(column), type), UTF_8);
    };
  }
}
