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

  /** Whether a source column is copied, or named by an option that decides about rows. */
  boolean uses(String sourceColumn);

  /** Whether {@code key} names a source column. */
  boolean isKey(String sourceColumn);

  /** The precision to give a decimal whose values have so many digits, and a fraction. */
  int precisionFor(int digits);
}
