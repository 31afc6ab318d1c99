package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Row;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Parallel;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a Parquet file says of its columns.
 *
 * @param oddities by column, a type that DuckDB does not read or write as it is stored
 */
public record Footer(List<Field> fields, Map<String, Oddity> oddities) {
  /** A stored type that needs care. */
  public enum Oddity {
    /** Read as microseconds. */
    INT96,
    /** Read as microseconds. */
    ZONED_NANOSECONDS,
    /** Read as a double. */
    LONG_DECIMAL,
    VARIANT
  }

  /** The footers of these files, by path. */
  public static Map<Path, Footer> read(DuckDbEngine engine, Collection<Path> files) {
    Map<Path, Footer> footers = new HashMap<>();
    Map<List<Row>, Footer> known = new HashMap<>();
    rowsByFile(
            engine,
            files,
            "parquet_schema",
            "name, num_children, repetition_type, concat(type, ' ', converted_type, ' ', logical_type), field_id, duckdb_type, precision")
        .forEach((file, rows) -> footers.put(file, known.computeIfAbsent(rows, Footer::parse)));
    return footers;
  }

  /** Like {@link #read}, for files that may be half written; refuses the first such by name. */
  public static Map<Path, Footer> readWhole(DuckDbEngine engine, List<Path> files) {
    try {
      return read(engine, files);
    } catch (LockstepException e) {
      // Any failure but DuckDB's own is the storage's.
      if (e.kind() == LockstepException.Kind.TRANSIENT || !(e.getCause() instanceof SQLException)) {
        throw e;
      } else if (files.size() > 1) {
        files.forEach(file -> readWhole(engine, List.of(file)));
        throw e;
      }
      throw new LockstepException(
          LockstepException.Kind.REFUSED,
          "%s is not a whole Parquet file. If it is still being written, run again later; otherwise move it away."
              .formatted(files.get(0)),
          e);
    }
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

  /** Refuses what DuckDB would misread without a word. */
  public void refuseUnreadable(Path file) {
    for (String column : columnsWith(Oddity.LONG_DECIMAL)) {
      throw Errors.refused(
          "%s: the column \"%s\" is a decimal of more than 38 digits, which cannot be read exactly. Export it as text.",
          file, column);
    }
    for (String column : columnsWith(Oddity.VARIANT)) {
      throw Errors.refused(
          "%s: the column \"%s\" is a variant, which cannot be read exactly. Export it as text.",
          file, column);
    }
  }

  /** How many rows each of these files has. */
  public static Map<Path, Long> rows(DuckDbEngine engine, Collection<Path> files) {
    Map<Path, Long> counts = new HashMap<>();
    rowsByFile(engine, files, "parquet_file_metadata", "num_rows")
        .forEach((file, rows) -> counts.put(file, rows.get(0).number(0)));
    return counts;
  }

  /** Whether any of these files notes something under this key. */
  public static boolean anyNotes(DuckDbEngine engine, Collection<Path> files, String key) {
    return rowsByFile(engine, files, "parquet_kv_metadata", "CAST(key AS VARCHAR)")
        .values()
        .stream()
        .flatMap(List::stream)
        .anyMatch(row -> key.equals(row.textOrNull(0)));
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
    String order = function.matches("parquet_(file|kv)_metadata") ? "" : " ORDER BY column_id";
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

  private static Footer parse(List<Row> rows) {
    Iterator<Row> elements = rows.iterator();
    long count = elements.next().number(1);
    List<Field> fields = new ArrayList<>();
    Map<String, Oddity> oddities = new LinkedHashMap<>();
    while (fields.size() < count) {
      Element element = Element.read(elements);
      fields.add(element.field());
      element.oddity().ifPresent(oddity -> oddities.put(element.name(), oddity));
    }
    return new Footer(fields, oddities);
  }

  /** A node of Parquet's schema, in which lists and maps have a repeated group as their middle. */
  private record Element(Row row, List<Element> children) {
    static Element read(Iterator<Row> rows) {
      Row row = rows.next();
      List<Element> children = new ArrayList<>();
      while (children.size() < row.number(1)) {
        children.add(read(rows));
      }
      return new Element(row, children);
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
        return identified(Field.plain(name(), requireNonNullElse(row.textOrNull(5), "")));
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

    private List<Field> fields() {
      return children.stream().map(Element::field).toList();
    }

    private Field identified(Field field) {
      return row.textOrNull(4) == null
          ? field
          : field.stored(Field.Storage.of((int) row.number(4), name()));
    }

    Optional<Oddity> oddity() {
      if (says("INT96")) {
        return Optional.of(Oddity.INT96);
      } else if (says("isAdjustedToUTC=1") && says("NanoSeconds")) {
        return Optional.of(Oddity.ZONED_NANOSECONDS);
      } else if (row.number(6) > ColumnType.COMMON_DIGITS) {
        return Optional.of(Oddity.LONG_DECIMAL);
      } else if (says("VariantType")) {
        return Optional.of(Oddity.VARIANT);
      }
      return children.stream()
          .flatMap(child -> child.oddity().stream())
          .max(Comparator.naturalOrder());
    }
  }
}
