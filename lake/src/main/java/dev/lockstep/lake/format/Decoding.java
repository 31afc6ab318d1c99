package dev.lockstep.lake.format;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;

/** What has to be done to DuckDB's reading of a field to get the values that its writer meant. */
public sealed interface Decoding {
  /** A conversion that {@link ValueRead} makes. */
  enum Rule implements Decoding {
    NONE,
    /** Days before 1582-10-15 are counted in the Julian calendar. */
    JULIAN,
    /** Early values depend on a calendar or a time zone that the file does not settle. */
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
   * A field that is refused when it is read. The other columns of its table can still be read.
   *
   * @param cause continues "the column x …"
   * @param remedy what the owner of a source can do
   */
  record Unreadable(String cause, String remedy) implements Decoding {
    /** For a type, named as in "a variant". */
    static Unreadable type(String type) {
      return new Unreadable(
          "is " + type + ", which Lockstep cannot read exactly",
          "Export it as text, or leave it out with exclude_columns.");
    }

    String reason() {
      return cause + ". " + remedy;
    }

    /** The refusal to read it. */
    public LockstepException inSource(Field column) {
      return Errors.refused("The column \"%s\" %s", column.name(), reason());
    }

    /** The refusal to write to a table that has it. */
    public LockstepException inDestination(Object place, Field column) {
      return Errors.refused(
          "%s cannot be written to: the column \"%s\" %s. Rewrite it with the tool that made it, or load into another table.",
          place, column.name(), cause);
    }
  }
}
