package dev.lockstep.lake.merge;

import dev.lockstep.lake.format.ColumnChunks;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.FileWriter;
import dev.lockstep.lake.format.NewFile;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.lake.scan.Scan;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Makes a new table's data files from the chunks of its first load. Row groups that are already
 * sorted and encoded as the table wants are copied, and any others are sorted and written again.
 *
 * @param query selects the table's fields from the chunks, and has no WHERE clause
 */
record FirstFiles(
    Scan scan,
    PendingCommit pendingCommit,
    List<String> order,
    FileSizes sizes,
    List<Path> chunks,
    String query) {

  List<NewFile> write(Optional<List<ColumnChunks.Group>> sorted) {
    SortedFileWriter out = new SortedFileWriter(scan, pendingCommit, order, sizes);
    List<Column> columns = engine().describe(FileLists.parquet(chunks, engine().dialect()));
    if (!pendingCommit.partitionValues().isEmpty()) {
      // Sorted in ranges, each range would add a file to every partition.
      sort(SortRanges.Plan.WHOLE, out);
    } else if (sorted.isEmpty() || !copy(sorted.get(), columns, out)) {
      sort(
          order.stream()
              .findFirst()
              .flatMap(name -> Columns.find(columns, name))
              .map(column -> new SortRanges(engine(), chunks, column).plan(sizes))
              .orElse(SortRanges.Plan.WHOLE),
          out);
    }
    return out.finish(sizes.tableRows());
  }

  /** Returns false, and writes nothing, if the row groups do not suit the table. */
  private boolean copy(
      List<ColumnChunks.Group> groups, List<Column> columns, SortedFileWriter out) {
    List<Field> fields = pendingCommit.schema().written();
    if (sizes.target().isPresent()
        || !Sql.each(fields, Field::name).equals(Columns.names(columns))) {
      return false;
    }
    ColumnChunks model = fileOfOneRow();
    if (!groups.stream().allMatch(model::accepts)) {
      return false;
    }
    long rows = sizes.tableRows();
    long rowBytes =
        Math.max(
            (long) Long.BYTES * fields.size(),
            groups.stream().mapToLong(ColumnChunks.Group::bytes).sum() / rows);
    long fileRows = FileSizes.evenPart(rows, sizes.fileRows(rowBytes));
    byFile(groups, fileRows).forEach(some -> out.writeCopy(model, some));
    out.flush();
    return true;
  }

  /**
   * A row group goes to the file in which its middle row belongs. The short last group of a chunk
   * stays with the one before it, or it could become a tiny file.
   */
  private static Collection<List<ColumnChunks.Group>> byFile(
      List<ColumnChunks.Group> groups, long fileRows) {
    Map<Long, List<ColumnChunks.Group>> files = new TreeMap<>();
    long file = 0;
    long before = 0;
    long previousRows = 0;
    for (ColumnChunks.Group group : groups) {
      if (2 * group.rows() >= previousRows) {
        file = (before + group.rows() / 2) / fileRows;
      }
      files.computeIfAbsent(file, first -> new ArrayList<>()).add(group);
      before += group.rows();
      previousRows = group.rows();
    }
    return files.values();
  }

  /** Returns the footer that the table's own writer makes, with its names, ids and metadata. */
  private ColumnChunks fileOfOneRow() {
    FileWriter writer =
        new FileWriter(engine(), pendingCommit.codec(), pendingCommit.footerMetadata());
    return ScratchFiles.inFolder(
        folder ->
            writer.writeRowGroup(
                folder.resolve("model"), pendingCommit.schema().written(), query + " LIMIT 1", 1));
  }

  private void sort(SortRanges.Plan plan, SortedFileWriter out) {
    List<String> ranges = plan.conditions();
    if (plan.perFile() == 1) {
      ranges.forEach(range -> out.writeAll(query + " WHERE " + range, List.of()));
      return;
    }
    for (int from = 0; from < ranges.size(); from += plan.perFile()) {
      List<String> some = ranges.subList(from, Math.min(ranges.size(), from + plan.perFile()));
      ScratchFiles.inFolder(folder -> sortInPieces(some, folder, out));
    }
  }

  /** Writes one file that is too large to sort in memory, by joining a file for each range. */
  private List<Path> sortInPieces(List<String> ranges, Path folder, SortedFileWriter out) {
    List<Path> pieces = new ArrayList<>();
    SortedFileWriter writer =
        new SortedFileWriter(
            scan,
            pendingCommit,
            order,
            sizes,
            pendingCommit.schema(),
            partition -> {
              pieces.add(folder.resolve("piece" + pieces.size()));
              return pieces.get(pieces.size() - 1);
            });
    ranges.forEach(range -> writer.writeAll(query + " WHERE " + range, List.of()));
    List<ColumnChunks> written = pieces.stream().map(ColumnChunks::of).toList();
    if (!written.isEmpty()) {
      out.writeCopy(
          written.get(0), written.stream().flatMap(piece -> piece.groups().stream()).toList());
      out.flush();
    }
    return pieces;
  }

  private DuckDbEngine engine() {
    return scan.engine();
  }
}
