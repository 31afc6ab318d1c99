package dev.lockstep.lake.files;

import dev.lockstep.pipeline.Option;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The spellings of numbers, or those of dates. */
interface Notation {
  /** The option that chooses among the conventions. */
  Option option();

  /** The two that a file may follow, or the one that is left when the option is set. */
  List<Convention> conventions();

  /** The convention that the option states, if it does. */
  Optional<Convention> given();

  /** The value with a decimal point or in ISO spelling; null if it is none under the convention. */
  @Nullable String plain(Cell cell, Convention convention);

  /** A quick sign that the convention makes no difference to a value; false says nothing. */
  boolean hasOneReading(Cell cell);

  /** Whether a value with two readings has the first one, unless the file shows otherwise. */
  boolean isCustomary(Cell cell, RowFile file, ColumnFacts column);

  /** A trait of a value. Values that differ in it may come from different programs. */
  default String style(Cell cell) {
    return "";
  }

  /** Whether it is a value that nothing but the option can explain. */
  default boolean needsOption(Cell cell) {
    return false;
  }

  /** The values of the option that would settle a value. */
  String choices(Cell cell);
}
