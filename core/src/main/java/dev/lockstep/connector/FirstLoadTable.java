package dev.lockstep.connector;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * The table in which a first load collects its chunks. Readers of the destination table do not see
 * it, and it survives a crash, so that the load can resume. These methods are part of a {@link
 * TableTransaction}; {@link DestinationTable#firstLoadRows} reads the table.
 */
public interface FirstLoadTable {

  /** Creates the table, empty and with these columns, replacing any existing one. */
  void create(List<Column> columns);

  /** Appends rows, as {@link MergeEngine#load} does. */
  long load(List<Column> into, ReadRequest request);

  /** Turns this table into the destination table, with a primary key unless the key is empty. */
  void publish(List<String> key);

  /**
   * Removes the rows whose key was loaded again in a later chunk.
   *
   * @return how many rows it deleted
   */
  long keepLastLoaded(List<Column> key);

  /** Drops the table if it exists. */
  void drop();
}
