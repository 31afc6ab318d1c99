package dev.lockstep.lake.table;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.lake.format.AdoptedFiles;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.merge.Changes;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A table whose rows another engine reads and writes. The lock, the schema, the state and the
 * commit stay the table's own. Not thread-safe.
 */
public final class SharedTable {
  private final LakeTable table;

  /** Shares a table of a {@link LakeConnector}'s destination. */
  public SharedTable(DestinationTable table) {
    this.table = (LakeTable) table;
  }

  public DestinationTable table() {
    return table;
  }

  public Path side() {
    return table.revision().side().path();
  }

  /** The version that was read; another object after each commit. */
  public TableVersion base() {
    return table.revision().base();
  }

  public Draft draft() {
    return table.revision().draft();
  }

  /** The columns by which new files are sorted. */
  public List<String> order() {
    return table.order();
  }

  /** The embedded engine's type of a spelling. */
  public ColumnType type(String spelling) {
    return table.engine().type(spelling);
  }

  /** The text of a column's value in new rows that lack it; empty for NULL. */
  public Optional<String> fallback(String column) {
    Field field = table.revision().shape().field(column);
    String value = field.storage().fallback();
    return value.equals("NULL")
        ? Optional.empty()
        : Optional.ofNullable(
            table
                .engine()
                .query("SELECT " + table.engine().dialect().asText(type(field.type()).cast(value)))
                .get(0)
                .textOrNull(0));
  }

  /** Notes a write that the draft has taken over. */
  public void adopt(AdoptedFiles files) {
    table.revision().adopt(files);
  }

  /** Notes the key that is unique once this commit has landed; none if it is empty. */
  public void proveUnique(List<String> key) {
    table.records().proveUnique(key);
  }

  public void warnOfInfinity(String column) {
    table.warnOfInfinity(column);
  }

  /** The Parquet file of deleted keys, if there is one. */
  public Optional<Path> tombstones() {
    return table.records().tombstones().file();
  }

  /**
   * Has a writer put a query's rows into a local Parquet file, if the changes alter the deleted
   * keys.
   */
  public void updateTombstones(Engine engine, Changes changes, BiConsumer<String, Path> writer) {
    table.records().tombstones().update(engine, changes, writer);
  }

  /**
   * Where a first load's chunks are. The embedded engine's are files, and another's are folders.
   */
  public List<Path> chunks() {
    return table.records().chunks().files();
  }

  public void startChunks() {
    table.records().chunks().start();
  }

  /** Counts one more chunk in, and returns where it belongs. */
  public Path addChunk() {
    return table.records().chunks().reserve();
  }

  public void dropChunks() {
    table.records().chunks().drop();
  }
}
