package dev.lockstep.lake.table;

import static java.util.stream.Collectors.joining;

import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Digest;
import java.util.List;

/**
 * Columns that were verified to be unique. Later runs skip that check until another writer changes
 * the table's files.
 *
 * @param files a digest of the table's data files at that time
 */
record VerifiedUniqueKey(List<String> columns, String files) {
  static final VerifiedUniqueKey NONE = new VerifiedUniqueKey(List.of(), "");

  static VerifiedUniqueKey of(List<String> columns, List<TableFile> files) {
    return columns.isEmpty() ? NONE : new VerifiedUniqueKey(columns, digest(files));
  }

  private static String digest(List<TableFile> files) {
    return Digest.of(
        files.stream()
            .map(file -> Storage.name(file.path()) + " " + file.bytes())
            .sorted()
            .collect(joining("/")));
  }

  /**
   * Returns the columns, or an empty list if the table's files have changed since they were
   * verified.
   */
  List<String> in(List<TableFile> now) {
    return columns.isEmpty() || !files.equals(digest(now)) ? List.of() : columns;
  }
}
