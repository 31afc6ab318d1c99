package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.text.Digest;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * What is needed to find a table's keys in the log, which names no columns. It is saved with the
 * position, so rows are only ever decoded by the columns that the table had at that position.
 *
 * @param fingerprint a digest of the other fields, the table's definition and the server's settings
 * @param width the number of columns
 */
record KeyLayout(
    String fingerprint, TableName table, int width, List<KeyColumn> key, List<Ancestor> ancestors) {

  /**
   * A table whose changes may reach this one through foreign keys. The server does not log the rows
   * that it changes in that way.
   *
   * @param onUpdate the places of the columns whose change cascades
   */
  record Ancestor(TableName table, boolean onDelete, List<Integer> onUpdate) {
    Json toJson() {
      return table
          .toJson()
          .put("on_delete", onDelete)
          .put("on_update", Sql.each(onUpdate, String::valueOf));
    }

    static Ancestor fromJson(Json json) {
      return new Ancestor(
          TableName.fromJson(json),
          json.flag("on_delete"),
          json.texts("on_update").stream().map(Integer::valueOf).toList());
    }
  }

  /** Creates a layout whose fingerprint also covers {@code facts}. */
  static KeyLayout of(
      String facts, TableName table, int width, List<KeyColumn> key, List<Ancestor> ancestors) {
    String all = new KeyLayout(facts, table, width, key, ancestors).toJson().toString();
    return new KeyLayout(Digest.of(all), table, width, key, ancestors);
  }

  /** Returns the tables whose changes matter: this one, and those that cascade to it. */
  List<TableName> tables() {
    return Stream.concat(Stream.of(table), ancestors.stream().map(Ancestor::table))
        .distinct()
        .toList();
  }

  static KeyLayout fromJson(Json json) {
    return new KeyLayout(
        json.text("fingerprint"),
        TableName.fromJson(json),
        (int) json.number("columns"),
        json.objects("key").stream().map(KeyColumn::fromJson).toList(),
        json.objects("ancestors").stream().map(Ancestor::fromJson).toList());
  }

  Json toJson() {
    return table
        .toJson()
        .put("fingerprint", fingerprint)
        .put("columns", width)
        .put("key", key.stream().map(KeyColumn::toJson).toList())
        .put("ancestors", ancestors.stream().map(Ancestor::toJson).toList());
  }
}
