package dev.lockstep.lake.format;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;

/**
 * The conversion needed to turn what DuckDB reads from a field into the values its writer meant.
 */
public sealed interface Decoding {
  /** A conversion that {@link ValueConverter} makes. */
  enum Rule implements Decoding {
    NONE,
    /** Days before 1582-10-15 are counted in the Julian calendar. */
    JULIAN,
    /**
     * Old dates and timestamps depend on a calendar or time zone that the file does not specify.
     */
    UNKNOWN_CALENDAR,
    MONTHS,
    SECONDS,
    MILLISECONDS,
    MICROSECONDS,
    NANOSECONDS;

    /** Whether the stored integer is an interval in this unit. */
    boolean isInterval() {
      return compareTo(MONTHS) >= 0;
    }
  }

  /**
   * Marks a field that causes an error when it is read. The table's other columns can still be
   * read.
   *
   * @param cause completes the sentence "the column x …"
   * @param remedy the next step for the owner of the source
   */
  record Unreadable(String cause, String remedy) implements Decoding {
    /** For an unsupported type, described as in "a variant". */
    static Unreadable type(String type) {
      return new Unreadable(
          "is " + type + ", which Lockstep cannot read exactly",
          "Export it as text, or leave it out with exclude_columns.");
    }

    String reason() {
      return cause + ". " + remedy;
    }

    /** Returns the error for reading this column from a source. */
    public LockstepException inSource(Field column) {
      return Errors.refused("The column \"%s\" %s", column.name(), reason());
    }

    /** Returns the error for writing to a destination table that has this column. */
    public LockstepException inDestination(Object place, Field column) {
      return Errors.refused(
          "%s cannot be written to: the column \"%s\" %s. Rewrite it with the tool that made it, or load into another table.",
          place, column.name(), cause);
    }
  }
}
