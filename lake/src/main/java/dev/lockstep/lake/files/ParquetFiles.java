package dev.lockstep.lake.files;

import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Split;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FieldUnion;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.ParquetReads;
import dev.lockstep.lake.format.Projection;
import dev.lockstep.lake.format.ValueConverter;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parquet files as one relation, each column in a type that holds every file's values exactly. */
final class ParquetFiles implements FileBatch {
  private static final long PART_BYTES = 128 << 20;

  private final DuckDbEngine engine;

  private final ParquetReads reads;
  private final List<DataFile> files;

  /**
   * Refuses a file that is not whole, or damaged.
   *
   * @param readElsewhere whether other machines fetch the files, and verify their checksums
   */
  ParquetFiles(DuckDbEngine engine, List<DataFile> files, boolean readElsewhere) {
    this.engine = engine;
    this.reads = new ParquetReads(engine);
    this.files = files;
    List<Path> paths = files.stream().map(DataFile::path).toList();
    reads.open(paths);
    if (!readElsewhere) {
      reads.verify(paths);
    }
  }

  private Footer footer(DataFile file) {
    return reads.footer(file.path());
  }

  @Override
  public List<String> columns(DataFile file) {
    List<String> own = Sql.each(footer(file).fields(), Field::name);
    if (own.contains("")) {
      throw Errors.refused(
          "%s: column %s has no name. Write the file again with one.",
          file.path(), own.indexOf("") + 1);
    }
    return Stream.concat(own.stream(), PartitionFolders.columns(file, own).stream()).toList();
  }

  @Override
  public List<String> notes() {
    return Sql.each(
        Footer.roundedColumns(files.stream().map(this::footer).toList()),
        column ->
            "The column \"" + column + "\" has room for nanoseconds; it is read as microseconds.");
  }

  @Override
  public String relation(List<DataFile> batch, boolean namesFiles) {
    Collection<List<DataFile>> layouts = grouped(batch, this::footer);
    List<Field> fields = fields(layouts);
    StringJoiner union = new StringJoiner(" UNION ALL ", "(", ")");
    for (List<DataFile> alike : layouts) {
      union.add(
          read(
              columns(batch.get(0)),
              fields,
              alike,
              namesFiles,
              name -> PartitionFolders.value(name, alike.get(0), engine.dialect())));
    }
    return union.toString();
  }

  private static Collection<List<DataFile>> grouped(
      List<DataFile> files, Function<DataFile, Object> group) {
    return files.stream()
        .collect(groupingBy(group, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private List<Field> fields(Collection<List<DataFile>> layouts) {
    List<Field> fields = List.of();
    for (List<DataFile> alike : layouts) {
      fields = FieldUnion.of(fields, footer(alike.get(0)).fields(), alike.get(0).path());
    }
    return fields;
  }

  /**
   * Each split takes files from one folder, so that its partition values can be literals and do not
   * depend on the paths of local copies.
   */
  @Override
  public List<Split> splits(List<DataFile> batch) {
    List<Field> fields = fields(grouped(batch, this::footer));
    List<Split> splits = new ArrayList<>();
    for (List<DataFile> alike :
        grouped(batch, file -> List.of(footer(file), Storage.parent(file.path())))) {
      int first = 0;
      long bytes = 0;
      for (int end = 1; end <= alike.size(); end++) {
        bytes += Storage.size(alike.get(end - 1).path());
        if (bytes >= PART_BYTES || end == alike.size()) {
          splits.add(part(columns(batch.get(0)), fields, alike.subList(first, end)));
          first = end;
          bytes = 0;
        }
      }
    }
    return splits;
  }

  private Split part(List<String> columns, List<Field> fields, List<DataFile> files) {
    Dialect dialect = engine.dialect();
    String query =
        read(
            columns,
            fields,
            files,
            false,
            name ->
                dialect.asText(
                    Optional.ofNullable(PartitionFolders.text(name, files.get(0)))
                        .map(dialect::literal)
                        .orElse("NULL")));
    return new Split(
        "(" + query + ")", FileLists.remote(files.stream().map(DataFile::path).toList(), dialect));
  }

  private String read(
      List<String> columns,
      List<Field> fields,
      List<DataFile> alike,
      boolean namesFiles,
      UnaryOperator<String> folderValue) {
    Dialect dialect = engine.dialect();
    Footer footer = footer(alike.get(0));
    String list =
        Sql.list(
            columns,
            name ->
                Field.find(footer.fields(), name)
                        .map(
                            stored ->
                                footer.value(
                                    FieldUnion.nullTypeAsText(
                                        Field.find(fields, name).orElseThrow()),
                                    stored,
                                    dialect.quote(stored.name()),
                                    Projection.Matching.BY_NAME,
                                    new ValueConverter(dialect, PartitionFolders.FILE, name, true)))
                        .orElseGet(() -> folderValue.apply(name))
                    + " AS "
                    + dialect.quote(name));
    return "SELECT %s FROM read_parquet(%s, %s)"
        .formatted(
            namesFiles ? list + ", " + PartitionFolders.FILE : list,
            DataFile.list(alike, dialect),
            PartitionFolders.OPTIONS);
  }
}
