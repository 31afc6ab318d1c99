package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Footer.NanosecondType;
import dev.lockstep.lake.format.WriterQuirks.LeafQuirks;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Parallel;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.sql.duckdb.FetchedFiles;
import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/** Reads the footers of Parquet files in bulk. */
public final class Footers {
  private Footers() {}

  /** Returns the footers by path. Throws an error that names the first incomplete file. */
  public static Map<Path, Footer> read(DuckDbEngine engine, Collection<Path> files) {
    Map<Path, WriterQuirks> quirks = fromMetadata(engine, files, Footers::quirks);
    Map<Path, Footer> footers = new HashMap<>();
    Map<List<Object>, Footer> known = new HashMap<>();
    rowsByFile(
            engine,
            files,
            "parquet_schema",
            "name, num_children, repetition_type, concat(type, ' ', converted_type, ' ', logical_type), field_id, duckdb_type, precision")
        .forEach(
            (file, rows) -> {
              WriterQuirks writer = requireNonNull(quirks.get(file));
              footers.put(
                  file, known.computeIfAbsent(List.of(rows, writer), same -> parse(rows, writer)));
            });
    return footers;
  }

  private static WriterQuirks quirks(Path file, FileMetaData metadata) {
    List<SchemaElement> schema = metadata.getSchema();
    if (schema.size() < 2) {
      throw Errors.refused("%s has no columns. Move it away.", file);
    }
    for (int i = 1; i + 1 < schema.size(); i++) {
      // DuckDB cannot open a file that has a map with no value field.
      if (schema.get(i).getConverted_type() == ConvertedType.MAP
          && schema.get(i + 1).getNum_children() == 1) {
        throw Errors.refused(
            "%s: the column \"%s\" is a map with keys and no values, which Lockstep cannot read. Write it as a list.",
            file, schema.get(i).getName());
      }
    }
    return WriterQuirks.of(metadata);
  }

  /** Returns the key-value metadata of each file's footer, in the order of the files. */
  public static Map<Path, Map<String, String>> keyValueMetadata(
      DuckDbEngine engine, Collection<Path> files) {
    return fromMetadata(
        engine, files, (file, metadata) -> ParquetMetadata.keyValueMetadata(metadata));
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

  /** How many rows each of these files has. */
  public static Map<Path, Long> rows(DuckDbEngine engine, Collection<Path> files) {
    return files.isEmpty()
        ? Map.of()
        : fromMetadata(
            engine,
            files,
            (file, metadata) ->
                metadata.getRow_groups().stream().mapToLong(RowGroup::getNum_rows).sum());
  }

  /**
   * Runs a DuckDB Parquet metadata function on the files, and returns each file's rows in column
   * order.
   */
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
    for (Row row :
        engine.query(
            "SELECT file_name, %s FROM %s(%s) ORDER BY column_id"
                .formatted(list, function, FileLists.of(footers, engine.dialect())))) {
      found
          .computeIfAbsent(requireNonNull(origins.get(row.text(0))), file -> new ArrayList<>())
          .add(new Row(row.values().subList(1, row.values().size())));
    }
    return found;
  }

  private static Footer parse(List<Row> rows, WriterQuirks writer) {
    Iterator<Row> elements = rows.iterator();
    Iterator<LeafQuirks> leaves = writer.leaves().iterator();
    long count = elements.next().number(1);
    List<Field> fields = new ArrayList<>();
    Map<String, NanosecondType> oddities = new LinkedHashMap<>();
    Set<String> respelled = new HashSet<>();
    Set<String> falseBounds = new HashSet<>();
    while (fields.size() < count) {
      SchemaNode element = SchemaNode.read(elements, leaves);
      fields.add(element.field());
      element
          .nanosecondType()
          .filter(nanosecondType -> !writer.isSpark())
          .ifPresent(nanosecondType -> oddities.put(element.name(), nanosecondType));
      if (element.isWidenedOnRewrite()) {
        respelled.add(element.name());
      }
      if (element.hasUnreliableBounds()) {
        falseBounds.add(element.name());
      }
    }
    return new Footer(fields, oddities, respelled, falseBounds, !writer.isDuckDb());
  }
}
