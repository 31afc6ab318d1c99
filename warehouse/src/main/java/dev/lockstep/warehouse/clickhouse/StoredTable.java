package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the system tables say of a table at one moment.
 *
 * @param definition its CREATE statement
 * @param views the materialized views that it feeds
 * @param blocks for each partition, the range of block numbers that its rows and mutations have
 *     used. Every write changes that, and a merge of parts does not.
 * @param lastBlock the greatest of these numbers
 * @param rows includes deleted rows, until a merge removes them
 * @param isSettled false while a mutation is unfinished
 */
record StoredTable(
    String name,
    String uuid,
    String engine,
    String definition,
    String views,
    String blocks,
    long lastBlock,
    long rows,
    boolean isSettled,
    boolean hasDetachedParts) {
  /** The greatest block number of a part's rows and mutations. */
  static final String LAST_BLOCK = "greatest(max_block_number, data_version)";

  static final String HAS_ROWS = " AND active AND rows > 0";

  static Optional<StoredTable> read(ClickHouseCatalog catalog, String table) {
    ClickHouseSession session = catalog.engine();
    String sql =
        """
        SELECT uuid, engine, create_table_query,
          arrayStringConcat(dependencies_table, ', '), parts.*,
          (SELECT count() %s AND NOT is_done), (SELECT count() %s AND reason = '')
        FROM (SELECT uuid, engine, create_table_query, dependencies_table %s AND name = %s) AS tables, (
          SELECT hex(groupBitXor(sipHash64(partition_id, low, high))) AS blocks, max(high) AS last, sum(stored) AS total
          FROM (
            SELECT partition_id, min(min_block_number) AS low, max(%s) AS high, sum(rows) AS stored
            %s GROUP BY partition_id)) AS parts"""
            .formatted(
                catalog.fromSystem("mutations", table),
                catalog.fromSystem("detached_parts", table),
                catalog.fromSystem("tables"),
                session.dialect().literal(table),
                LAST_BLOCK,
                catalog.fromSystem("parts", table) + HAS_ROWS);
    return session.query(sql).stream()
        .findFirst()
        .map(
            row ->
                new StoredTable(
                    table,
                    row.text(0),
                    row.text(1),
                    row.text(2),
                    row.text(3),
                    String.valueOf(row.textOrNull(4)),
                    row.number(5),
                    row.number(6),
                    row.number(7) == 0,
                    row.number(8) > 0));
  }

  /** Returns a text that is another one after any write, and perhaps after a merge. */
  String stamp() {
    return Digest.of(String.join("\0", uuid, definition, blocks, Long.toString(rows)));
  }

  /** Leaves out what a swap and {@link ReplacedTable} change: the name, and whether parts merge. */
  String definitionDigest() {
    return Digest.of(ReplacedTable.MERGE_SETTINGS.matcher(afterName()).replaceAll(""));
  }

  /** Returns the part of the CREATE statement that follows the table's name. */
  String afterName() {
    return definition.substring(definition.indexOf(" (`"));
  }

  /** Throws if a copy could not take this table's place without harm. */
  void requireSwappable() {
    if (engine.matches("(Replicated|Shared).*")) {
      throw Errors.refused(
          "The table \"%s\" has the engine %s. Lockstep does not write to replicated tables, because its commit is atomic on one server only. Use a MergeTree table.",
          name, engine);
    } else if (!engine.equals("MergeTree")) {
      throw Errors.refused(
          "The table \"%s\" has the engine %s. Lockstep writes only to MergeTree, which keeps every row as it was written. Use a MergeTree table, or let Lockstep create one.",
          name, engine);
    } else if (!views.isEmpty()) {
      throw Errors.refused(
          "The table \"%s\" feeds the materialized view %s, which would miss the rows that Lockstep writes. Use a refreshable materialized view, or set another destination_table.",
          name, views);
    } else if (hasDetachedParts) {
      throw Errors.refused(
          "The table \"%s\" has detached parts, which a commit would lose. Attach or drop them; system.detached_parts lists them.",
          name);
    } else if (isOn("enable_block_number_column") && isOn("enable_block_offset_column")) {
      // Such an update finds a row by these two numbers, which a copy gives to new rows again.
      throw Errors.refused(
          "The table \"%s\" is set up for lightweight updates, which could change the wrong rows after a commit. Run ALTER TABLE with APPLY PATCHES, and then with RESET SETTING enable_block_offset_column.",
          name);
    }
  }

  private boolean isOn(String setting) {
    return Pattern.compile(" " + setting + " = '?(1|true)").matcher(definition).find();
  }
}
