package dev.lockstep.connector;

import dev.lockstep.types.Column;
import java.util.List;

/** Where a first load gathers its chunks, out of readers' sight. It outlives the process. */
public interface HiddenTable {
  /** What to put after FROM to read it. */
  String relation();

  boolean exists();

  /** Makes it empty with these columns, in place of any that is there. */
  void create(List<Column> columns);

  /** Appends rows, as {@link Engine#load} does. */
  long load(List<Column> into, Reading reading);

  /** Makes it the destination table, with a primary key unless the key is empty. */
  void publish(List<String> key);

  /**
   * Of the rows that share a key, keeps those of the latest chunk.
   *
   * @return how many rows it deleted
   */
  long keepLastLoaded(List<Column> key);

  /** Does nothing if there is none. */
  void drop();
}
