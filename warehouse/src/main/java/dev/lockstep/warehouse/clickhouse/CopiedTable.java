package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.text.Json;

/**
 * A target as it was when a commit copied it. Only merges may have changed it by the time that the
 * copy has taken its place, or another program's work would be undone.
 *
 * @param definition its {@link StoredTable#definitionDigest}
 * @param storedRows its {@link StoredTable#rows}, which a merge can make fewer
 * @param rows how many rows a query saw
 */
record CopiedTable(
    String uuid, String definition, String blocks, long lastBlock, long storedRows, long rows) {
  static CopiedTable of(StoredTable table, long rows) {
    return new CopiedTable(
        table.uuid(),
        table.definitionDigest(),
        table.blocks(),
        table.lastBlock(),
        table.rows(),
        rows);
  }

  static CopiedTable fromJson(Json json) {
    return new CopiedTable(
        json.text("uuid"),
        json.text("definition"),
        json.text("blocks"),
        json.number("last_block"),
        json.number("stored_rows"),
        json.number("rows"));
  }

  Json toJson() {
    return new Json()
        .put("uuid", uuid)
        .put("definition", definition)
        .put("blocks", blocks)
        .put("last_block", lastBlock)
        .put("stored_rows", storedRows)
        .put("rows", rows);
  }

  /** Whether nothing but merges has happened to the table. */
  boolean isUnchanged(ClickHouseCatalog catalog, StoredTable now) {
    return isSameTable(now)
        && blocks.equals(now.blocks())
        && (storedRows == now.rows() || rows == catalog.count(now.name(), "1"));
  }

  /** Whether the table has its definition and all its rows, and perhaps more rows. */
  boolean hasLostNothing(ClickHouseCatalog catalog, StoredTable now) {
    // A part's name has its partition, and then the least number of its blocks.
    String wasCopied = "toInt64(splitByChar('_', _part)[2]) <= " + lastBlock;
    return isSameTable(now) && rows == catalog.count(now.name(), wasCopied);
  }

  private boolean isSameTable(StoredTable now) {
    return uuid.equals(now.uuid()) && definition.equals(now.definitionDigest());
  }
}
