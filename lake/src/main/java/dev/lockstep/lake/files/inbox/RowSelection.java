package dev.lockstep.lake.files.inbox;

import dev.lockstep.connector.ledger.LoadedFiles.Precedence;
import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Builds the SQL that selects the rows of some slices from their files. For a key that is in
 * several batches, it keeps the row that loading them in order would leave, so they can share one
 * commit.
 */
public record RowSelection(List<FileSlice> slices, Precedence precedence) {
  private static final long NO_BATCH = -1;

  /** Whether every row of the files is wanted. */
  public boolean takesAll() {
    return !cutsFiles() && !ranksBatches();
  }

  private boolean cutsFiles() {
    return slices.stream().anyMatch(slice -> !slice.isWholeFile());
  }

  private boolean ranksBatches() {
    return (precedence == Precedence.FIRST_BATCH || precedence == Precedence.LAST_BATCH)
        && slices.stream().map(FileSlice::batch).distinct().count() > 1;
  }

  /** The values that {@link PartitionFolders#FILE} can have for a file, depending on its reader. */
  public static List<String> pathForms(DataFile file) {
    return Stream.of(file.path(), Storage.readable(file.path()))
        .map(Object::toString)
        .distinct()
        .toList();
  }

  /**
   * The wanted rows, without the column that names their file.
   *
   * @param rows all rows of the files, with {@link PartitionFolders#FILE}
   * @param key the names of the key's columns
   */
  public String from(String rows, List<String> key, Dialect dialect) {
    if (takesAll()) {
      return "(SELECT * EXCLUDE (%s) FROM %s)".formatted(PartitionFolders.FILE, rows);
    }
    String winner =
        ranksBatches() && !key.isEmpty()
            ? "QUALIFY _lockstep_batch = %s(_lockstep_batch) OVER (PARTITION BY %s)"
                .formatted(
                    precedence == Precedence.FIRST_BATCH ? "min" : "max",
                    Sql.list(key, name -> "numbered." + dialect.quote(name)))
            : "";
    return """
        (SELECT numbered.* EXCLUDE (%1$s, _lockstep_row)
        FROM %2$s AS numbered
          %3$s JOIN (VALUES %4$s) AS starts(%1$s, _lockstep_row, _lockstep_batch)
          ON numbered.%1$s = starts.%1$s AND numbered._lockstep_row >= starts._lockstep_row
        WHERE _lockstep_batch <> %5$s %6$s)"""
        .formatted(
            PartitionFolders.FILE,
            numbered(rows),
            cutsFiles() ? "ASOF" : "",
            starts(dialect),
            NO_BATCH,
            winner);
  }

  /** DuckDB computes row_number() OVER () on one thread, which reads each file from its start. */
  private String numbered(String rows) {
    if (!cutsFiles()) {
      return "(SELECT *, 0 AS _lockstep_row FROM %s)".formatted(rows);
    }
    return """
        (SELECT * REPLACE (row_number() OVER (PARTITION BY %s ORDER BY _lockstep_row) - 1 AS _lockstep_row)
        FROM (SELECT *, row_number() OVER () AS _lockstep_row FROM %s))"""
        .formatted(PartitionFolders.FILE, rows);
  }

  /** A VALUES list of the row numbers at which a batch, or a range of unwanted rows, starts. */
  private String starts(Dialect dialect) {
    Map<DataFile, Map<Long, Long>> batches = new HashMap<>();
    for (FileSlice slice : slices) {
      Map<Long, Long> byRow = batches.computeIfAbsent(slice.file(), file -> new TreeMap<>());
      if (slice.firstRow() < slice.endRow()) {
        byRow.put(slice.firstRow(), slice.batch());
      }
      if (slice.endRow() != FileSlice.END) {
        byRow.putIfAbsent(slice.endRow(), NO_BATCH);
      }
    }
    StringJoiner values = new StringJoiner(", ");
    for (DataFile file : FileSlice.files(slices)) {
      for (String name : pathForms(file)) {
        batches
            .getOrDefault(file, Map.of())
            .forEach(
                (row, batch) ->
                    values.add(
                        "(%s, %s::BIGINT, %s)".formatted(dialect.literal(name), row, batch)));
      }
    }
    return values.toString();
  }
}
