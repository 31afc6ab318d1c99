package dev.lockstep.lake.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Digest;
import java.util.List;

/**
 * Columns that were proven to identify a row, which spares later runs the proof for as long as no
 * other writer adds a file.
 *
 * @param files a digest of the data files that the table had
 */
record UniqueKey(List<String> columns, String files) {
  static final UniqueKey NONE = new UniqueKey(List.of(), "");

  static UniqueKey of(List<String> columns, List<TableFile> files) {
    return columns.isEmpty() ? NONE : new UniqueKey(columns, digest(files));
  }

  private static String digest(List<TableFile> files) {
    return Digest.of(
        files.stream()
            .map(file -> Storage.name(file.path()) + " " + file.bytes())
            .sorted()
            .collect(joining("/")));
  }

  /** The columns, or none if the table has other files now. */
  List<String> in(List<TableFile> now) {
    return columns.isEmpty() || !files.equals(digest(now)) ? List.of() : columns;
  }
}
