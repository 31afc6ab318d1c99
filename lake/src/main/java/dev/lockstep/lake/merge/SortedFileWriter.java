package dev.lockstep.lake.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.ColumnChunks;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FileWriter;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.LeafStats;
import dev.lockstep.lake.format.NewFile;
import dev.lockstep.lake.format.Partition;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.scan.Scan;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes rows to the new data files of a pending commit, partitioned and sorted. Not thread-safe.
 */
final class SortedFileWriter {
  private static final String PART = "_lockstep_part";

  /** Writes a file, and returns how many rows it has. */
  private interface FileJob {
    long write(FileWriter writer, Path path);
  }

  /** Selects a range of the sorted rows. */
  private interface Slice {
    String query(long from, long to);
  }

  private record Written(Path path, Partition partition, AtomicLong rows) {}

  private final DuckDbEngine engine;
  private final Dialect dialect;
  private final PendingCommit pendingCommit;
  private final LakeSchema schema;
  private final Function<Partition, Path> newFile;
  private final List<String> order;
  private final FileSizes sizes;
  private final List<Written> written = new ArrayList<>();
  private final List<Consumer<DuckDbEngine>> waiting = new ArrayList<>();

  SortedFileWriter(Scan scan, PendingCommit pendingCommit, List<String> order, FileSizes sizes) {
    this(scan, pendingCommit, order, sizes, pendingCommit.schema(), pendingCommit::newFile);
  }

  /** Creates a writer for files that are partitioned like data files, but have another schema. */
  SortedFileWriter(
      Scan scan,
      PendingCommit pendingCommit,
      List<String> order,
      FileSizes sizes,
      LakeSchema schema,
      Function<Partition, Path> newFile) {

    this.engine = scan.engine();
    this.dialect = engine.dialect();
    this.pendingCommit = pendingCommit;
    this.schema = schema;
    this.newFile = newFile;
    this.order =
        order.stream()
            .flatMap(name -> Field.find(schema.fields(), name).stream())
            .map(field -> dialect.quote(field.name()))
            .toList();
    this.sizes = sizes;
  }

  /**
   * Queues a file that replaces a stored file. The next {@link #flush} writes it.
   *
   * @param rows a query for all its rows, in case the patch cannot be used
   */
  void writeInPlace(FilePatch patch, String rows) {
    TableFile file = patch.file();
    FileJob whole =
        whole(
            "SELECT * FROM (" + rows + ")" + orderBy(order),
            FileSizes.groupRows(file.rows(), FileSizes.rowBytes(file)));
    if (!patch.fits(engine, schema)) {
      write(pendingCommit.newFileInPlaceOf(file), file.partition(), whole);
      return;
    }
    Path tempFile = pendingCommit.newFile(file.partition());
    write(
        pendingCommit.newFileInPlaceOf(file),
        file.partition(),
        (writer, path) ->
            patch
                .write(writer, schema.written(), path, tempFile)
                .orElseGet(() -> whole.write(writer, path)));
  }

  /** Queues a file of an unpartitioned table that is made of these row groups, in this order. */
  void writeCopy(ColumnChunks model, List<ColumnChunks.Group> groups) {
    Partition whole = new Partition(pendingCommit.specId(), List.of());
    write(
        newFile.apply(whole),
        whole,
        (writer, path) -> Storage.produce(path, local -> model.writeWith(groups, local)));
  }

  /**
   * Sorts a query's rows once and splits them into files. DuckDB's own partitioned write does not
   * preserve order, and buffers rows for every partition.
   *
   * @param replaced all the stored files that the commit removes
   */
  void writeAll(String rows, List<TableFile> replaced) {
    boolean replacesOne = replaced.size() == 1 && written.isEmpty();
    List<String> values = pendingCommit.partitionValues();
    List<String> parts = IntStream.range(0, values.size()).mapToObj(i -> PART + i).toList();
    // Alias the columns by position, so that none can shadow the scratch table's rowid.
    List<Field> fields = schema.written();
    List<String> list = new ArrayList<>();
    List<String> named = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      list.add(dialect.quote(fields.get(i).name()) + " AS " + PART + "_" + i);
      named.add(PART + "_" + i + " AS " + dialect.quote(fields.get(i).name()));
    }
    for (int i = 0; i < parts.size(); i++) {
      list.add(values.get(i) + " AS " + parts.get(i));
    }
    String sorted =
        engine.scratch(
            "_lockstep_sorted",
            "SELECT %s FROM (%s) AS unsorted%s"
                .formatted(
                    String.join(", ", list),
                    rows,
                    orderBy(Stream.concat(parts.stream(), order.stream()).toList())));
    Slice slice =
        (from, to) ->
            "SELECT %s FROM %s WHERE rowid >= %s AND rowid < %s"
                .formatted(String.join(", ", named), sorted, from, to);
    for (Row group :
        engine.query(
            "SELECT min(rowid), count(*), CAST(avg(%s) AS BIGINT)%s FROM %s GROUP BY ALL ORDER BY 1"
                .formatted(
                    rowBytes(fields),
                    parts.stream().map(part -> ", " + part).collect(joining()),
                    sorted))) {
      Partition partition =
          new Partition(pendingCommit.specId(), group.values().subList(3, group.values().size()));
      long end = group.number(0) + group.number(1);
      long rowBytes = Math.max(1, group.number(2));
      long each =
          FileSizes.evenPart(
              group.number(1), fileRows(slice, group.number(0), group.number(1), rowBytes));
      for (long from = group.number(0); from < end; from += each) {
        boolean takesItsPlace =
            replacesOne && from == group.number(0) && replaced.get(0).partition().equals(partition);
        write(
            takesItsPlace
                ? pendingCommit.newFileInPlaceOf(replaced.get(0))
                : newFile.apply(partition),
            partition,
            whole(
                slice.query(from, Math.min(end, from + each)),
                FileSizes.groupRows(each, rowBytes)));
      }
    }
    flush();
    engine.execute("DROP TABLE " + sorted);
  }

  /**
   * Returns the most rows for one file of a partition. A target size is one of compressed bytes, so
   * one row group is first written as a sample, unless the rows would fit even uncompressed.
   */
  private long fileRows(Slice slice, long from, long rows, long rowBytes) {
    if (sizes.target().isEmpty()) {
      return sizes.fileRows(rowBytes);
    } else if (rows * rowBytes <= sizes.target().getAsLong()) {
      return rows;
    }
    long sampled = FileSizes.groupRows(rows, rowBytes);
    return ScratchFiles.inFolder(
        folder -> {
          Path sample = folder.resolve("sample.parquet");
          new FileWriter(engine, pendingCommit.codec())
              .writeRowGroup(sample, schema.written(), slice.query(from, from + sampled), sampled);
          return sizes.targetRows(sampled, Storage.size(sample));
        });
  }

  private static String rowBytes(List<Field> fields) {
    List<String> lengths = new ArrayList<>(List.of(Integer.toString(Long.BYTES * fields.size())));
    for (int i = 0; i < fields.size(); i++) {
      String column = PART + "_" + i;
      switch (fields.get(i).plainType()) {
        case "VARCHAR", "JSON" -> lengths.add("strlen(" + column + ")");
        case "BLOB" -> lengths.add("octet_length(" + column + ")");
        case "" ->
            lengths.add(
                "CASE WHEN rowid % 64 = 0 THEN 64 * strlen(CAST(" + column + " AS VARCHAR)) END");
        default -> {}
      }
    }
    return sum(lengths);
  }

  /** Builds the sum as a balanced tree, since DuckDB limits the depth of an expression. */
  private static String sum(List<String> terms) {
    int half = terms.size() / 2;
    return half == 0
        ? "coalesce(" + terms.get(0) + ", 0)"
        : "(" + sum(terms.subList(0, half)) + " + " + sum(terms.subList(half, terms.size())) + ")";
  }

  private static String orderBy(List<String> columns) {
    return columns.isEmpty() ? "" : " ORDER BY " + String.join(", ", columns);
  }

  private FileJob whole(String query, long groupRows) {
    return (writer, path) -> writer.write(path, schema.written(), query, groupRows);
  }

  private void write(Path path, Partition partition, FileJob job) {
    Written file = new Written(path, partition, new AtomicLong());
    String codec = pendingCommit.codec();
    Map<String, String> notes = pendingCommit.footerMetadata();
    written.add(file);
    waiting.add(
        session -> file.rows.set(job.write(new FileWriter(session, codec, notes), file.path)));
  }

  void flush() {
    ParallelSessions.run(engine, waiting);
    waiting.clear();
  }

  /**
   * Returns the written files with their statistics. Fails unless they hold exactly the expected
   * number of rows.
   */
  List<NewFile> finish(long expectedRows) {
    long rows = written.stream().mapToLong(file -> file.rows.get()).sum();
    if (rows != expectedRows) {
      throw Errors.failed(
          "The new files hold %s instead of the expected %s, so nothing was committed."
              + " Check that the table's files match its metadata.",
          Words.count(rows, "row"), Words.number(expectedRows));
    }
    Map<Path, List<Field>> fields = new HashMap<>();
    written.forEach(file -> fields.put(file.path, schema.written()));
    fields.keySet().stream().map(Storage::parent).distinct().forEach(Storage::force);
    Map<Path, List<LeafStats>> stats = LeafStats.read(engine, fields);
    return written.stream()
        .map(
            file ->
                new NewFile(
                    file.path,
                    file.rows.get(),
                    Storage.size(file.path),
                    file.partition,
                    schema,
                    requireNonNull(stats.get(file.path)),
                    dialect))
        .toList();
  }
}
