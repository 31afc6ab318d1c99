package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Json;
import java.util.Locale;

/** A table's database and name. */
record TableName(String schema, String name) {
  static TableName fromJson(Json json) {
    return new TableName(json.text("schema"), json.text("name"));
  }

  Json toJson() {
    return new Json().put("schema", schema).put("name", name);
  }

  /** Returns a name that is equal for all spellings that the server takes for the same table. */
  TableName foldedFor(BinlogServer server) {
    return server.foldsTableNames()
        ? new TableName(schema.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT))
        : this;
  }

  String quoted(Dialect dialect) {
    return dialect.quote(schema) + "." + dialect.quote(name);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
