package dev.lockstep.read;

import dev.lockstep.merge.Coverage;

/**
 * One read of a table's source: which rows it covers, and the progress to commit with them. It may
 * hold a snapshot of the source, so it must be closed. Not thread-safe.
 */
public interface TableRead extends AutoCloseable {
  /** The query and the progress of the read. */
  CursorRange range();

  /** Whether the source is known to have no change, so that no row needs to be read. */
  default boolean isEmpty() {
    return false;
  }

  /** Whether an empty table may be filled from {@link #range} by a first load. */
  boolean suitsFirstLoad();

  /** Reads the rows, and ends any snapshot. */
  Stage stage();

  /** What the read proves about the stored rows that it does not return. Call it after staging. */
  Coverage coverage();

  /** Called once the read's progress is committed. */
  default void committed() {}

  /** Ends any snapshot. It may be called twice. */
  @Override
  default void close() {}
}
