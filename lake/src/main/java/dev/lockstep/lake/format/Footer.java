package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.Reading;
import dev.lockstep.connector.Row;
import dev.lockstep.lake.format.WriterHabits.LeafHabits;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Parallel;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.sql.duckdb.FetchedFiles;
import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

/**
 * What a Parquet file says of its columns.
 *
 * @param oddities by column, a type that DuckDB reads as microseconds
 * @param falseBounds the columns whose statistics may rule out a value that the file holds
 */
public record Footer(
    List<Field> fields,
    Map<String, Oddity> oddities,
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

  /** The footers of these files, by path. Refuses the first that is not whole, by name. */
  public static Map<Path, Footer> read(DuckDbEngine engine, Collection<Path> files) {
    Map<Path, WriterHabits> habits = fromMetadata(engine, files, Footer::habits);
    Map<Path, Footer> footers = new HashMap<>();
    Map<List<Object>, Footer> known = new HashMap<>();
    rowsByFile(
            engine,
            files,
            "parquet_schema",
            "name, num_children, repetition_type, concat(type, ' ', converted_type, ' ', logical_type), field_id, duckdb_type, precision")
        .forEach(
            (file, rows) -> {
              WriterHabits writer = requireNonNull(habits.get(file));
              footers.put(
                  file, known.computeIfAbsent(List.of(rows, writer), same -> parse(rows, writer)));
            });
    return footers;
  }

  private static WriterHabits habits(Path file, FileMetaData metadata) {
    List<SchemaElement> schema = metadata.getSchema();
    for (int i = 1; i + 1 < schema.size(); i++) {
      // DuckDB opens no file that has such a map.
      if (schema.get(i).getConverted_type() == ConvertedType.MAP
          && schema.get(i + 1).getNum_children() == 1) {
        throw Errors.refused(
            "%s: the column \"%s\" is a map with keys and no values, which Lockstep cannot read. Write it as a list.",
            file, schema.get(i).getName());
      }
    }
    return WriterHabits.of(metadata);
  }

  /** What the writer of each file noted in its footer, in the files' order. */
  public static Map<Path, Map<String, String>> notes(DuckDbEngine engine, Collection<Path> files) {
    return fromMetadata(engine, files, (file, metadata) -> ParquetMetadata.notes(metadata));
  }

  private static <T> Map<Path, T> fromMetadata(
      DuckDbEngine engine, Collection<Path> files, BiFunction<Path, FileMetaData, T> reader) {
    List<Path> all = List.copyOf(files);
    List<Path> local = Parallel.overFiles(all, Storage::footer);
    Map<Path, T> found = new LinkedHashMap<>();
    FetchedFiles.Hold fetched = engine.holdFor(FileLists.of(local, engine.dialect()));
    try (fetched) {
      for (int i = 0; i < all.size(); i++) {
        found.put(
            all.get(i), reader.apply(all.get(i), ParquetMetadata.read(local.get(i), all.get(i))));
      }
    }
    return found;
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

  /** Whether a column's statistics describe its values as they are read. */
  public boolean hasTrueBounds(Field column) {
    return !falseBounds.contains(column.name())
        && column.storage().decoding() == Decoding.Rule.NONE;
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

  /** How many rows each of these files has. */
  public static Map<Path, Long> rows(DuckDbEngine engine, Collection<Path> files) {
    Map<Path, Long> counts = new HashMap<>();
    rowsByFile(engine, files, "parquet_file_metadata", "num_rows")
        .forEach((file, rows) -> counts.put(file, rows.get(0).number(0)));
    return counts;
  }

  /** Runs one of DuckDB's functions on files' metadata; its rows keep their order within a file. */
  static Map<Path, List<Row>> rowsByFile(
      DuckDbEngine engine, Collection<Path> files, String function, String list) {
    Map<Path, List<Row>> found = new HashMap<>();
    if (files.isEmpty()) {
      return found;
    }
    List<Path> distinct = files.stream().distinct().toList();
    List<Path> footers = Parallel.overFiles(distinct, Storage::footer);
    Map<String, Path> origins = new HashMap<>();
    IntStream.range(0, distinct.size())
        .forEach(i -> origins.put(footers.get(i).toString(), distinct.get(i)));
    String order = function.equals("parquet_file_metadata") ? "" : " ORDER BY column_id";
    for (Row row :
        engine.query(
            "SELECT file_name, %s FROM %s(%s)%s"
                .formatted(list, function, FileLists.of(footers, engine.dialect()), order))) {
      found
          .computeIfAbsent(requireNonNull(origins.get(row.text(0))), file -> new ArrayList<>())
          .add(new Row(row.values().subList(1, row.values().size())));
    }
    return found;
  }

  private static Footer parse(List<Row> rows, WriterHabits writer) {
    Iterator<Row> elements = rows.iterator();
    Iterator<LeafHabits> leaves = writer.leaves().iterator();
    long count = elements.next().number(1);
    List<Field> fields = new ArrayList<>();
    Map<String, Oddity> oddities = new LinkedHashMap<>();
    Set<String> falseBounds = new HashSet<>();
    while (fields.size() < count) {
      Element element = Element.read(elements, leaves);
      fields.add(element.field());
      element
          .oddity()
          .filter(oddity -> !writer.isSpark())
          .ifPresent(oddity -> oddities.put(element.name(), oddity));
      if (element.hasFalseBounds()) {
        falseBounds.add(element.name());
      }
    }
    return new Footer(fields, oddities, falseBounds, !writer.isDuckDb());
  }

  /** A node of Parquet's schema, in which lists and maps have a repeated group as their middle. */
  private record Element(Row row, List<Element> children, LeafHabits habits) {
    static Element read(Iterator<Row> rows, Iterator<LeafHabits> leaves) {
      Row row = rows.next();
      List<Element> children = new ArrayList<>();
      while (children.size() < row.number(1)) {
        children.add(read(rows, leaves));
      }
      return new Element(
          row, children, children.isEmpty() && leaves.hasNext() ? leaves.next() : LeafHabits.NONE);
    }

    boolean hasFalseBounds() {
      return habits.hasFalseBounds() || children.stream().anyMatch(Element::hasFalseBounds);
    }

    String name() {
      return row.text(0);
    }

    private boolean says(String word) {
      return row.text(3).contains(word);
    }

    Field field() {
      return "REPEATED".equals(row.textOrNull(2))
          ? identified(Field.nested(name(), Field.Form.LIST, List.of(value())))
          : value();
    }

    private Field value() {
      if (children.isEmpty()) {
        return identified(plain());
      } else if (says("VariantType")) {
        return identified(Field.unreadable(name(), "a variant"));
      }
      Element middle = children.get(0);
      if (says(" LIST") || says("ListType")) {
        // Older writers repeat the element itself.
        boolean isElement =
            middle.children.size() != 1
                || middle.name().equals("array")
                || middle.name().equals(name() + "_tuple");
        return identified(
            Field.nested(
                name(),
                Field.Form.LIST,
                List.of(isElement ? middle.value() : middle.children.get(0).field())));
      } else if (says(" MAP") || says("MapType")) {
        return identified(Field.nested(name(), Field.Form.MAP, middle.fields()));
      }
      return identified(Field.nested(name(), Field.Form.STRUCT, fields()));
    }

    private Field plain() {
      if (row.number(6) > ColumnType.COMMON_DIGITS) {
        return Field.unreadable(name(), "a decimal of more than 38 digits");
      }
      boolean isInterval = habits.decoding() instanceof Decoding.Rule rule && rule.isInterval();
      return Field.plain(
              name(), isInterval ? "INTERVAL" : requireNonNullElse(row.textOrNull(5), ""))
          .decoded(habits.decoding());
    }

    private List<Field> fields() {
      return children.stream().map(Element::field).toList();
    }

    private Field identified(Field field) {
      return row.textOrNull(4) == null ? field : field.storedAs((int) row.number(4), name());
    }

    Optional<Oddity> oddity() {
      if (says("INT96")) {
        return Optional.of(Oddity.INT96);
      } else if (says("isAdjustedToUTC=1") && says("NanoSeconds")) {
        return Optional.of(Oddity.ZONED_NANOSECONDS);
      }
      return children.stream()
          .flatMap(child -> child.oddity().stream())
          .max(Comparator.naturalOrder());
    }
  }
}
