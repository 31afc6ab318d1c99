package dev.lockstep.lake.format;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Arrangement;
import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A commit in preparation. Nothing of it shows before {@link #commit}. Not thread-safe. */
public interface Draft {
  /** How rows leave a file. */
  enum Removal {
    REWRITE,
    /** Their positions are listed, unless the file is mostly deleted. */
    MARK
  }

  /**
   * Defines a table that does not exist yet.
   *
   * @param fields the key's are required
   */
  void create(List<Field> fields, Arrangement arrangement);

  void add(Field column);

  /** Gives a plain column a type that holds all its values. */
  void widen(Field column);

  /** Removes a column, whose values must not come back with a later one of its name. */
  void drop(String column);

  /** The incarnation of the table that {@link #create} defined. */
  default String incarnation() {
    return "";
  }

  /** The table's shape once this is committed. */
  Shape shape();

  /**
   * Is told which stored files the commit removes, and refuses if their rows cannot be rewritten.
   */
  default void willRemove(List<TableFile> files) {}

  /** Warnings about what has been drafted so far. */
  default List<String> notes() {
    return List.of();
  }

  /** Whether the files that the table has could not be read under that shape. */
  boolean outdatesFiles();

  /** Whether a new file can lie beside the stored ones. If not, any write rewrites them all. */
  default boolean matchesStoredFiles() {
    return !outdatesFiles();
  }

  default Removal removal() {
    return Removal.REWRITE;
  }

  /** Whether readers can follow the table from commit to commit. */
  default boolean keepsPast() {
    return true;
  }

  /** Refuses a table that can be compacted, but not merged into. */
  default void requireMergeable() {}

  /** Why the table lets no row be updated or deleted, with the next step, if it does not. */
  default Optional<String> ban() {
    return Optional.empty();
  }

  /** DuckDB's name for the compression of new files. */
  default String codec() {
    return "snappy";
  }

  /** The key-value metadata for the footers of new files. */
  default Map<String, String> footerNotes() {
    return Map.of();
  }

  /** The {@link Partition#spec} of new rows. */
  default int spec() {
    return 0;
  }

  /** SQL over the table's columns for the texts that name a row's partition. */
  List<String> partitionValues();

  /** Refuses a partition column's text that the format cannot keep. */
  default void admitPartition(Field column, String value) {}

  /**
   * Where to write another data file; refuses a partition that the format cannot name. On local
   * disk, one that is deleted again is no part of the commit.
   */
  Path newFile(Partition partition);

  /** The same for a file that takes the place of a stored one, and gets no row of any other. */
  default Path newFileInPlaceOf(TableFile stored) {
    return newFile(stored.partition());
  }

  /** Where to write files that the state refers to. */
  Path stateFolder();

  /**
   * Commits the definition, the files and the state, all or nothing. If only the state changes, it
   * makes no new snapshot, or one without changes. Fails as transient if the table is no longer the
   * version that was read.
   */
  void commit(FileChanges changes, String state, @Nullable String runId);

  /** Does what follows a commit, and that the commit does not depend on. */
  default void tidy() {}

  /** The failure of a commit that lost a race. */
  static LockstepException overtaken() {
    return Errors.passing(
        "Another writer changed the table during this run, so nothing was committed.");
  }

  static LockstepException undroppable(String column) {
    return Errors.refused(
        "The source has lost the column \"%s\", which identifies, sorts or partitions the table. Load into a new table, or change on_schema_change.",
        column);
  }
}
