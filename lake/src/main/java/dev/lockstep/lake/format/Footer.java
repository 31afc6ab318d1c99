package dev.lockstep.lake.format;

import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.ReadRequest;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns of a Parquet file, as its footer describes them.
 *
 * @param nanosecondColumns the columns stored with nanosecond precision that DuckDB reads as
 *     microseconds
 * @param widenedOnRewrite the columns whose Parquet type changes when the file is rewritten
 * @param unreliableBounds the columns whose minimum and maximum may exclude a value that is in the
 *     file
 */
public record Footer(
    List<Field> fields,
    Map<String, NanosecondType> nanosecondColumns,
    Set<String> widenedOnRewrite,
    Set<String> unreliableBounds,
    boolean mayHaveChecksums) {
  /** The footer metadata keys under which Arrow and Spark store their own schemas. */
  public static final String ARROW_SCHEMA = ArrowSchema.METADATA_KEY;

  public static final String SPARK_SCHEMA = SparkFooterMetadata.SCHEMA;

  /** A Parquet timestamp type that can hold nanoseconds, but that DuckDB reads as microseconds. */
  public enum NanosecondType {
    INT96,
    ZONED_NANOSECONDS
  }

  /** Returns positional column aliases, to put after a table alias in SQL. */
  public String aliases() {
    return IntStream.range(0, fields.size()).mapToObj(ReadRequest::alias).collect(joining(", "));
  }

  /**
   * Returns SQL that converts one of the file's columns to a field of the table.
   *
   * @param value SQL for the column as DuckDB reads it
   */
  public String value(
      Field wanted, Field held, String value, Projection.Matching matching, ValueConverter read) {
    // Wrapping the value in TRY stops DuckDB from skipping row groups by their statistics.
    return new Projection(read)
        .of(
            wanted,
            held,
            unreliableBounds.contains(held.name()) ? "TRY(" + value + ")" : value,
            matching);
  }

  /**
   * True if a column's minimum and maximum are valid for the values that Lockstep reads. Statistics
   * are looked up by position, and an unreadable column with several leaves would shift the
   * positions, so a file with an unreadable column has no valid bounds.
   */
  public boolean hasReliableBounds(Field column) {
    return !unreliableBounds.contains(column.name())
        && column.physical().decoding() == Decoding.Rule.NONE
        && fields.stream().allMatch(field -> field.unreadable().isEmpty());
  }

  /** Returns the sorted names of the columns that have one of these types in any of the files. */
  public static List<String> columnsWith(Collection<Footer> footers, NanosecondType... wanted) {
    return footers.stream()
        .flatMap(
            footer ->
                Stream.of(wanted)
                    .flatMap(nanosecondType -> footer.columnsWith(nanosecondType).stream()))
        .distinct()
        .sorted()
        .toList();
  }

  public List<String> columnsWith(NanosecondType nanosecondType) {
    return nanosecondColumns.keySet().stream()
        .filter(column -> nanosecondColumns.get(column) == nanosecondType)
        .toList();
  }

  /** Returns the names of the columns that may hold nanoseconds but are read as microseconds. */
  public static List<String> roundedColumns(Collection<Footer> footers) {
    return columnsWith(footers, NanosecondType.INT96, NanosecondType.ZONED_NANOSECONDS);
  }
}
