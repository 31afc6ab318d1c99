package dev.lockstep.lake.format;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.Reading;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a Parquet file says of its columns.
 *
 * @param oddities by column, a type that DuckDB reads as microseconds
 * @param respelled the columns with a stored type that new files cannot have
 * @param falseBounds the columns whose statistics may rule out a value that the file holds
 */
public record Footer(
    List<Field> fields,
    Map<String, Oddity> oddities,
    Set<String> respelled,
    Set<String> falseBounds,
    boolean mayHaveChecksums) {
  /** The notes in which Arrow and Spark keep their own description of the columns. */
  public static final String ARROW_SCHEMA = ArrowSchema.NOTE;

  public static final String SPARK_SCHEMA = SparkNotes.SCHEMA;

  /** A stored type with room for nanoseconds. */
  public enum Oddity {
    INT96,
    ZONED_NANOSECONDS
  }

  /** Names for the columns by position, to put after a table alias. */
  public String aliases() {
    return IntStream.range(0, fields.size()).mapToObj(Reading::alias).collect(joining(", "));
  }

  /**
   * SQL for one of the file's columns as a table's field.
   *
   * @param value SQL for the column as DuckDB reads it
   */
  public String value(
      Field wanted, Field held, String value, Projection.Matching matching, ValueRead read) {
    // DuckDB knows no bounds for the result of TRY, so it skips no row group by them.
    return new Projection(read)
        .of(
            wanted,
            held,
            falseBounds.contains(held.name()) ? "TRY(" + value + ")" : value,
            matching);
  }

  /**
   * Whether a column's statistics describe its values as they are read. Statistics are found by
   * position, which an unreadable column with several parts would shift.
   */
  public boolean hasTrueBounds(Field column) {
    return !falseBounds.contains(column.name())
        && column.storage().decoding() == Decoding.Rule.NONE
        && fields.stream().allMatch(field -> field.unreadable().isEmpty());
  }

  /** The columns that have one of these oddities in any of the files, by name. */
  public static List<String> columnsWith(Collection<Footer> footers, Oddity... wanted) {
    return footers.stream()
        .flatMap(footer -> Stream.of(wanted).flatMap(oddity -> footer.columnsWith(oddity).stream()))
        .distinct()
        .sorted()
        .toList();
  }

  public List<String> columnsWith(Oddity oddity) {
    return oddities.keySet().stream().filter(column -> oddities.get(column) == oddity).toList();
  }

  /** The columns that may hold finer times than the microseconds they are read as, by name. */
  public static List<String> roundedColumns(Collection<Footer> footers) {
    return columnsWith(footers, Oddity.INT96, Oddity.ZONED_NANOSECONDS);
  }
}
