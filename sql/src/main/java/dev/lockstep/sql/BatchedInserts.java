package dev.lockstep.sql;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Rows;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Appends rows through a prepared INSERT, in batches of a limited size in bytes. */
final class BatchedInserts {
  private static final int BATCH_BYTES = 1 << 20;

  /** The estimated memory overhead of each bound value. */
  private static final int VALUE_BYTES = 32;

  private BatchedInserts() {}

  static long run(PreparedStatement insert, List<ColumnMapping.ValueWriter> writers, Rows rows)
      throws SQLException {
    long count = 0;
    long bytes = 0;
    for (; rows.next(); count++) {
      for (int column = 0; column < writers.size(); column++) {
        Object value = rows.isNull(column) ? null : writers.get(column).parameter(rows, column);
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
}
