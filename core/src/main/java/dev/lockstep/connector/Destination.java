package dev.lockstep.connector;

import java.util.List;

/** An open destination. Closing it releases its locks and scratch tables. Not thread-safe. */
public interface Destination extends AutoCloseable {
  /** The engine that runs the merge rules, closest to this destination's data. */
  Engine engine();

  /** Whether its tables are its engine's own, so that one commit can write several of them. */
  default boolean isDatabase() {
    return false;
  }

  /** The tables for which it holds state. */
  List<String> syncedTables();

  /** A table, which need not exist. */
  DestinationTable table(String name);

  @Override
  void close();
}
