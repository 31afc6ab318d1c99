package dev.lockstep.lake.files;

import dev.lockstep.engine.Split;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Map;

/** Files of one format, of which some or all become one relation. Not thread-safe. */
interface FileBatch {
  /** A file's columns, with those of its partition folders. */
  List<String> columns(DataFile file);

  /**
   * The relation of some of the files; empty if they have no columns.
   *
   * @param namesFiles whether to add {@link PartitionFolders#FILE} as its last column
   */
  String relation(List<DataFile> batch, boolean namesFiles);

  /** The same rows in parts; none if only this session can read them. */
  default List<Split> parts(List<DataFile> batch) {
    return List.of();
  }

  /** The source's columns, given those that the engine finds in the relation. */
  default List<Column> withTraits(List<Column> described) {
    return described;
  }

  /** What the table is to remember of these files, once the relation is made. */
  default Map<String, List<String>> inferred() {
    return Map.of();
  }

  /** Warnings about how they are read, once the relation is made. */
  List<String> notes();
}
