package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.state.StateFormat;
import dev.lockstep.text.Json;
import dev.lockstep.warehouse.Commits;
import java.util.Optional;

/**
 * One commit, as the comment of an empty table holds it.
 *
 * @param number one more than that of the commit before
 * @param head empty if only columns have been changed so far
 * @param uuid the UUID that the target has after the commit, or an empty text if it is not known
 * @param tableId the id of the table with that UUID, which each swap hands on
 * @param replaced the table that the commit swaps out, if it does
 */
record StateRecord(
    String table,
    long number,
    Optional<Commits.Head> head,
    String uuid,
    String tableId,
    boolean movesTable,
    Optional<CopiedTable> replaced) {
  String toComment() {
    Json json =
        new Json()
            .put("table", table)
            .put("number", number)
            .put("uuid", uuid)
            .put("table_id", tableId)
            .put("moves_table", movesTable);
    head.ifPresent(
        own ->
            json.put("commit_id", own.id())
                .put("format_version", own.formatVersion())
                .put("state", own.text()));
    replaced.ifPresent(old -> json.put("replaced", old.toJson()));
    return json.toString();
  }

  static StateRecord parse(String stateTable, String comment) {
    return StateFormat.parseOrReportDamage(
        () -> {
          Json json = Json.parse(comment);
          return new StateRecord(
              json.text("table"),
              json.number("number"),
              json.scalar("commit_id")
                  .map(
                      id ->
                          new Commits.Head(id, json.number("format_version"), json.text("state"))),
              json.text("uuid"),
              json.text("table_id"),
              json.flag("moves_table"),
              json.objectIfAny("replaced").map(CopiedTable::fromJson));
        },
        "Drop the table " + stateTable);
  }
}
