package dev.lockstep.connector;

import dev.lockstep.engine.MergeEngine;
import java.util.List;

/** An open destination. Closing it releases its locks and scratch tables. Not thread-safe. */
public interface Destination extends AutoCloseable {
  /**
   * Returns the engine that runs the merge rules. It should be the one closest to this
   * destination's data.
   */
  MergeEngine engine();

  /**
   * True if the tables are stored in the engine itself, so that one commit can write several of
   * them.
   */
  default boolean isDatabase() {
    return false;
  }

  /** Returns the names of the tables for which this destination holds Lockstep state. */
  List<String> syncedTables();

  /** Returns a handle for a table, which need not exist. */
  DestinationTable table(String name);

  @Override
  void close();
}
