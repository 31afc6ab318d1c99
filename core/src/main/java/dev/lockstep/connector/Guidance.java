package dev.lockstep.connector;

import dev.lockstep.pipeline.Options;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Map;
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

  /** Whether a source column is a part of the key. */
  boolean isKey(String sourceColumn);

  /** Whether {@code version} names a source column. */
  boolean isVersion(String sourceColumn);

  /** Whether {@code types} names a source column. */
  boolean isDeclared(String sourceColumn);

  /** Whether the destination has a source column, or an option names it. */
  boolean knows(String sourceColumn);

  /** Whether an earlier run wrote a source column to the destination. */
  boolean wasWritten(String sourceColumn);

  /** The destination's columns that earlier runs wrote, and that none of these go to. */
  List<String> writtenBesides(List<String> sourceColumns);

  /**
   * The columns that change records could have besides these: those that earlier runs wrote and
   * that are still copied, apart from the key, the version and the cursor.
   */
  List<String> optionalBesides(List<String> sourceColumns);

  /** Whether the source holds only changes to the table. */
  boolean changesOnly();

  /** Whether this read replaces all the rows that earlier runs wrote. */
  boolean replacesRows();

  /** What earlier runs gave as {@link SourceTable#inferred}. */
  Map<String, List<String>> inferred();

  /** Whether a text column holds a value. Outside the key, an empty string is none. It may scan. */
  boolean hasValues(String sourceColumn);

  /** Whether a kind holds all the destination's values of a source column exactly. It may scan. */
  boolean valuesFit(String sourceColumn, Kind kind);

  /** The precision to give a decimal whose values have so many digits, and a fraction. */
  int precisionFor(int digits);
}
