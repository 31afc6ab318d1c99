package dev.lockstep.connector;

import dev.lockstep.pipeline.Options;
import dev.lockstep.types.ColumnType;
import java.util.Optional;

/** What a source that has no types of its own is told about the table that it feeds. */
public interface Guidance {
  /** The table's options. */
  Options options();

  /** Whether the destination has the table already. */
  boolean tableExists();

  /** The type that a source column is bound for, if {@code types} or the destination gives one. */
  Optional<ColumnType> type(String sourceColumn);
}
