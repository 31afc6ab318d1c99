package dev.lockstep.read;

import dev.lockstep.engine.InexactEngine;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.plan.Cursor;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * Rejects keys that differ by less than a microsecond. They would become one key in the
 * destination, even if they arrived in different runs.
 */
record KeyPrecisionCheck(InexactEngine engine, SourceQuery query) {
  static void requireDistinctKeys(SourceQuery query) {
    if (query.engine() instanceof InexactEngine engine
        && query.mapping().key().stream().anyMatch(KeyPrecisionCheck::isTruncated)) {
      new KeyPrecisionCheck(engine, query).refuse();
    }
  }

  private static boolean isTruncated(Column column) {
    Kind kind = column.type().kind();
    return (kind.isDateOrTimestamp() || kind == Kind.TIME)
        && column.type().precision() > ColumnType.MICROSECONDS;
  }

  private void refuse() {
    List<Column> key = query.mapping().key();
    String distinct =
        query
            .whole()
            .select("DISTINCT " + Sql.list(key, engine.dialect()::quote), fromEarliestRead());
    Optional<String> duplicates =
        new KeyCheck(engine, key).describeDuplicatesAfterTruncation("(" + distinct + ")");
    if (duplicates.isPresent()) {
      throw Errors.refused(
          "Keys of (%s) differ only below a microsecond, and would be one in the destination: %s. Choose another key, or cast the time to text in a query.",
          String.join(", ", Columns.names(key)), duplicates.get());
    }
  }

  /**
   * Returns a condition that skips rows before the earliest microsecond being read, since those
   * cannot collide with it.
   */
  private String fromEarliestRead() {
    Optional<Column> time =
        query.mapping().key().stream()
            .filter(part -> isTruncated(part) && part.type().kind().isDateOrTimestamp())
            .findFirst();
    if (time.isEmpty()) {
      return "1 = 1";
    }
    Cursor order = Cursor.of(engine.dialect(), List.of(time.get()));
    CursorValue least =
        order.value(
            engine.query(query.select("min(" + order.expression() + ")")).get(0).textOrNull(0));
    return least == null ? "1 = 0" : order.fromOrNull(least.inMicroseconds());
  }
}
