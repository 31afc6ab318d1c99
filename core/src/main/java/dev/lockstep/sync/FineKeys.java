package dev.lockstep.sync;

import dev.lockstep.connector.LooseEngine;
import dev.lockstep.merge.KeyCheck;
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
 * Refuses keys that differ only below a microsecond. They would be one key in the destination, also
 * when they arrive in different runs.
 */
record FineKeys(LooseEngine engine, SourceQuery query) {
  static void refuseLookalikes(SourceQuery query) {
    if (query.engine() instanceof LooseEngine engine
        && query.plan().key().stream().anyMatch(FineKeys::isCut)) {
      new FineKeys(engine, query).refuse();
    }
  }

  private static boolean isCut(Column column) {
    Kind kind = column.type().kind();
    return (kind.isMoment() || kind == Kind.TIME)
        && column.type().precision() > ColumnType.MICROSECONDS;
  }

  private void refuse() {
    List<Column> key = query.plan().key();
    String distinct =
        query.whole().select("DISTINCT " + Sql.list(key, engine.dialect()::quote), nearTheWindow());
    Optional<String> repeats = new KeyCheck(engine, key).repeatsOnceLanded("(" + distinct + ")");
    if (repeats.isPresent()) {
      throw Errors.refused(
          "Keys of (%s) differ only below a microsecond, and would be one in the destination: %s. Choose another key, or cast the time to text in a query.",
          String.join(", ", Columns.names(key)), repeats.get());
    }
  }

  /** No row before the earliest microsecond that is read can be like one that is. */
  private String nearTheWindow() {
    Optional<Column> time =
        query.plan().key().stream()
            .filter(part -> isCut(part) && part.type().kind().isMoment())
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
