package dev.lockstep.lake.table;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.lake.format.AdoptedFiles;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Lets another engine, such as Spark, read and write a table's rows. Lockstep's own table still
 * handles the lock, the schema, the state and the commit. Not thread-safe.
 */
public final class ExternalEngineTable {
  private final LakeTable table;

  /** The table must come from a {@link LakeConnector}'s destination. */
  public ExternalEngineTable(DestinationTable table) {
    this.table = (LakeTable) table;
  }

  public DestinationTable table() {
    return table;
  }

  public Path side() {
    return table.pending().side().path();
  }

  /** Returns the version that was read. It is a different object after each commit. */
  public TableVersion base() {
    return table.pending().base();
  }

  public PendingCommit pendingCommit() {
    return table.pending().pendingCommit();
  }

  /** The columns by which new files are sorted. */
  public List<String> order() {
    return table.order();
  }

  /** Returns the DuckDB type with this SQL name. */
  public ColumnType type(String spelling) {
    return table.engine().type(spelling);
  }

  /** Returns, as text, the default value for new rows that lack the column. Empty means NULL. */
  public Optional<String> fallback(String column) {
    Field field = table.pending().schema().field(column);
    String value = field.physical().writeDefault();
    return value.equals("NULL")
        ? Optional.empty()
        : Optional.ofNullable(
            table
                .engine()
                .query("SELECT " + table.engine().dialect().asText(type(field.type()).cast(value)))
                .get(0)
                .textOrNull(0));
  }

  /** Records files that another engine wrote, and that the pending commit already includes. */
  public void adopt(AdoptedFiles files) {
    table.pending().adopt(files);
  }

  /**
   * Records that the key is unique after this commit. An empty list means that no key is known to
   * be.
   */
  public void markUnique(List<String> key) {
    table.stateStore().markUnique(key);
  }

  public void warnOfInfinity(String column) {
    table.warnOfInfinity(column);
  }

  /** The Parquet file of deleted keys, if there is one. */
  public Optional<Path> tombstones() {
    return table.stateStore().tombstones().file();
  }

  /**
   * Updates the tombstones if the changes affect them. The writer must write a query's rows to a
   * local Parquet file.
   */
  public void updateTombstones(
      MergeEngine engine, ClassifiedRows changes, BiConsumer<String, Path> writer) {
    table.stateStore().tombstones().update(engine, changes, writer);
  }

  /**
   * Returns the paths of a first load's chunks. DuckDB's chunks are files, and another engine's are
   * folders.
   */
  public List<Path> chunks() {
    return table.stateStore().chunks().files();
  }

  public void startChunks() {
    table.stateStore().chunks().start();
  }

  /** Adds a chunk, and returns the path to write it to. */
  public Path addChunk() {
    return table.stateStore().chunks().reserve();
  }

  public void dropChunks() {
    table.stateStore().chunks().drop();
  }
}
