package dev.lockstep.lake.files.values;

import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.rows.RowFile;
import dev.lockstep.pipeline.Option;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses numbers or dates in the conventions of different countries. */
interface ValueParser {
  /** The option that chooses among the conventions. */
  Option option();

  /** The two conventions that a file may use, or just one if the option is set. */
  List<Convention> conventions();

  /** The convention that the option states, if it does. */
  Optional<Convention> configured();

  /** The value with a decimal point or in ISO format; null if it is not valid in the convention. */
  @Nullable String normalize(Cell cell, Convention convention);

  /** A quick test that a value is the same in both conventions. It may return false when unsure. */
  boolean isUnambiguous(Cell cell);

  /**
   * Whether an ambiguous value is read in the first convention unless the file proves otherwise.
   */
  boolean defaultApplies(Cell cell, RowFile file, ColumnFacts column);

  /**
   * A feature of how a value is written. Values that differ in it may come from different programs.
   */
  default String style(Cell cell) {
    return "";
  }

  /** Whether the value can only be parsed if the option is set. */
  default boolean needsOption(Cell cell) {
    return false;
  }

  /** The option values to suggest in an error message about this value. */
  String suggestedOptions(Cell cell);
}
