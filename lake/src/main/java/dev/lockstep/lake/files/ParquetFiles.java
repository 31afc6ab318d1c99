package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.connector.Dialect;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FieldUnion;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.Projection;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parquet files as one relation, each column in a type that holds every file's values exactly. */
final class ParquetFiles implements FileBatch {
  private final DuckDbEngine engine;

  private final Map<Path, Footer> footers;

  /** Refuses a file that is not whole. */
  ParquetFiles(DuckDbEngine engine, List<DataFile> files) {
    this.engine = engine;

    this.footers = Footer.readWhole(engine, files.stream().map(DataFile::path).toList());
  }

  private Footer footer(DataFile file) {
    return requireNonNull(footers.get(file.path()));
  }

  @Override
  public List<String> columns(DataFile file) {
    List<String> own = Sql.each(footer(file).fields(), Field::name);
    return Stream.concat(own.stream(), PartitionFolders.columns(file, own).stream()).toList();
  }

  @Override
  public List<String> notes() {
    return Sql.each(
        Footer.roundedColumns(footers.values()),
        column ->
            "The column \"" + column + "\" has room for nanoseconds; it is read as microseconds.");
  }

  @Override
  public String relation(List<DataFile> batch) {
    Map<Footer, List<DataFile>> layouts =
        batch.stream().collect(groupingBy(this::footer, LinkedHashMap::new, Collectors.toList()));
    List<Field> fields = List.of();
    for (List<DataFile> alike : layouts.values()) {
      Footer footer = footer(alike.get(0));
      footer.refuseUnreadable(alike.get(0).path());
      fields = FieldUnion.of(fields, footer.fields(), alike.get(0).path());
    }
    StringJoiner union = new StringJoiner(" UNION ALL ", "(", ")");
    for (List<DataFile> alike : layouts.values()) {
      union.add(read(columns(batch.get(0)), fields, alike));
    }
    return union.toString();
  }

  private String read(List<String> columns, List<Field> fields, List<DataFile> alike) {
    Dialect dialect = engine.dialect();
    List<Field> held = footer(alike.get(0)).fields();
    String list =
        Sql.list(
            columns,
            name ->
                Field.find(held, name)
                        .map(
                            stored ->
                                new Projection(dialect)
                                    .of(
                                        FieldUnion.settled(Field.find(fields, name).orElseThrow()),
                                        stored,
                                        dialect.quote(stored.name()),
                                        Projection.Matching.BY_NAME))
                        .orElseGet(() -> PartitionFolders.value(name, alike.get(0), dialect))
                    + " AS "
                    + dialect.quote(name));
    return "SELECT %s FROM read_parquet(%s, %s)"
        .formatted(list, DataFile.list(alike, dialect), PartitionFolders.OPTIONS);
  }
}
