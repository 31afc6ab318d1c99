package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** Writes the SQL for a batch of keys, whose parts are literals. */
record KeyBatches(BinlogServer server, List<Column> key, KeyLayout layout) {
  /** Returns the session settings without which the server scans the table for a long IN list. */
  static String settings(BinlogServer server) {
    return server.mariadb()
        ? "in_predicate_conversion_threshold = 0 /*M!100509 , optimizer_max_sel_arg_weight = 0 */"
        : "range_optimizer_max_mem_size = 0";
  }

  ChangedRows.KeyBatch toSql(Collection<List<String>> keys) {
    Dialect dialect = server.engine().dialect();
    StringJoiner rows = new StringJoiner(",");
    StringJoiner list = new StringJoiner(",");
    for (List<String> parts : keys) {
      String row = "(" + String.join(",", parts) + ")";
      rows.add(server.mariadb() ? row : "ROW" + row);
      list.add(parts.size() == 1 ? parts.get(0) : row);
    }
    StringJoiner typed = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      String name = dialect.quote(key.get(part));
      typed.add(layout.key().get(part).typed(name) + " AS " + name);
    }
    return new ChangedRows.KeyBatch(
        "(WITH changed (%s) AS (VALUES %s) SELECT %s FROM changed)"
            .formatted(Sql.list(key, dialect::quote), rows, typed),
        "(%s) IN (%s)".formatted(Sql.list(key, part -> "source." + dialect.quote(part)), list));
  }
}
