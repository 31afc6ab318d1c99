package dev.lockstep.lake.files;

import dev.lockstep.engine.Split;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.PartitionFolders;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Map;

/** Reads some or all of a set of files of one format as one SQL relation. Not thread-safe. */
public interface FileBatch {
  /** A file's columns, with those of its partition folders. */
  List<String> columns(DataFile file);

  /**
   * The relation of some of the files; empty if they have no columns.
   *
   * @param namesFiles whether to add {@link PartitionFolders#FILE} as its last column
   */
  String relation(List<DataFile> batch, boolean namesFiles);

  /** The same rows as splits for other machines; empty if only this session can read them. */
  default List<Split> splits(List<DataFile> batch) {
    return List.of();
  }

  /** Returns the source's columns, given the columns that the engine reports for the relation. */
  default List<Column> withTraits(List<Column> described) {
    return described;
  }

  /** The facts about these files to keep in the table's state. Call it after {@link #relation}. */
  default Map<String, List<String>> inferred() {
    return Map.of();
  }

  /** Warnings about how the files are read. Call it after {@link #relation}. */
  List<String> notes();
}
