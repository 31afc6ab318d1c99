package dev.lockstep;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How two tables differ. Columns have the source's names. Immutable; only Lockstep implements it.
 */
public interface TableDiff {
  /** The outcome of a diff. Later releases may add verdicts. */
  enum Verdict {
    /** Both sides have the same selected columns and the same selected rows. */
    EQUAL,
    /** A row differs, or only one side has a row or a column. */
    DIFFERENT,
    /** Only the destination has the table. */
    MISSING_IN_SOURCE,
    /** Only the source has the table. */
    MISSING_IN_DESTINATION,
    /** The tables could not be compared, and {@link #error} says why. */
    ERROR
  }

  /** What was found about one of the two tables. */
  interface Side {
    /** How many rows were selected. */
    long rows();

    /** How many rows have no counterpart on the other side. */
    long unmatchedRows();

    /** The columns that the other side lacks, and that were therefore not compared. */
    List<String> unmatchedColumns();

    /** How many rows repeat the key of another row. */
    long repeatedKeys();

    /** How many rows have a NULL in their key. */
    long nullKeys();
  }

  /**
   * A row that differs, with its values as text. If both sides have the row, the maps hold only the
   * columns that differ. Otherwise one map holds every column besides the key.
   */
  interface Row {
    /** Empty if the table has no key. */
    Map<String, @Nullable String> key();

    /** Null if only the destination has the row. */
    @Nullable Map<String, @Nullable String> source();

    /** Null if only the source has the row. */
    @Nullable Map<String, @Nullable String> destination();
  }

  String table();

  Verdict verdict();

  /** The columns by which rows were paired; empty if whole rows were compared. */
  List<String> key();

  Side source();

  Side destination();

  default long onlyInSource() {
    return source().unmatchedRows();
  }

  default long onlyInDestination() {
    return destination().unmatchedRows();
  }

  /** How many rows both sides have, with different values. */
  long different();

  /** For each column that differs, in how many of the {@link #different} rows it does. */
  Map<String, Long> columns();

  /**
   * For each column that has them, how many values the other side's type cannot hold. Such a value
   * is compared as text.
   */
  Map<String, Long> unconvertible();

  /** Some of the rows that differ, with a share for each kind of difference. */
  List<Row> rows();

  List<String> warnings();

  @Nullable String error();

  /** Whether the error is that another process holds a database file. */
  boolean locked();

  double seconds();
}
