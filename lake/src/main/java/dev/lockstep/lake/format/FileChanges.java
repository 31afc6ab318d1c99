package dev.lockstep.lake.format;

import java.util.List;

/**
 * What a commit does to a table's list of files.
 *
 * @param thinned the files that stay but lose rows
 */
public record FileChanges(
    Purpose purpose, List<NewFile> added, List<TableFile> removed, List<Thinned> thinned) {
  public static final FileChanges NONE =
      new FileChanges(Purpose.MERGE, List.of(), List.of(), List.of());

  /** Whether rows change, or only move. */
  public enum Purpose {
    MERGE,
    COMPACTION
  }

  /**
   * A file with more deleted rows.
   *
   * @param positions a query for all of them in order, as {@code pos}, the earlier ones included
   */
  public record Thinned(TableFile file, String positions, long count) {}

  public boolean isEmpty() {
    return added.isEmpty() && onlyAdds();
  }

  public boolean onlyAdds() {
    return removed.isEmpty() && thinned.isEmpty();
  }
}
