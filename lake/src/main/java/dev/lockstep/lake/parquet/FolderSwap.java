package dev.lockstep.lake.parquet;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.UncommittedFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Replaces the set of files in a table's folder. */
sealed interface FolderSwap permits RenamingSwap, CopyingSwap {
  /**
   * The changes that one commit makes to the folder.
   *
   * @param uncommitted tracks the files written for this commit
   * @param added the new files, under {@link #next}
   */
  record Change(
      UncommittedFiles uncommitted,
      FolderListing read,
      List<Path> added,
      Set<Path> removed,
      String definition,
      String state) {
    String id() {
      return uncommitted.id();
    }
  }

  static FolderSwap of(Path table) {
    return Storage.isLocal(table) ? new RenamingSwap(table) : new CopyingSwap(table);
  }

  Path table();

  /** The maximum number of attempts to list a folder that keeps changing. */
  int MAX_LIST_ATTEMPTS = 20;

  /**
   * Returns the staging folder, where new files have the same relative paths as they will in the
   * table.
   */
  Path next(String id);

  /** Registers a new file before it is written, and returns it. */
  Path register(Path file, UncommittedFiles uncommitted);

  /**
   * Returns the folder for the sync state's files, which may depend on whether the table exists.
   */
  Path stateFolder(boolean exists);

  /** True if a commit has succeeded but its files are not all in the table's folder yet. */
  boolean isInProgress();

  /** Lists the files of the last commit, even while another process is swapping the folder. */
  FolderListing list();

  /**
   * Returns the error for a folder that changed during each of the {@link #MAX_LIST_ATTEMPTS}
   * attempts.
   */
  default LockstepException keptChanging() {
    return Errors.retryable("%s kept changing while it was being listed.", table());
  }

  /**
   * Commits the change. Must throw a transient error if the folder has changed since it was listed.
   */
  void commit(Change change);

  /**
   * Completes a committed swap, or discards the files of an uncommitted one. Returns the number of
   * files deleted.
   */
  long recover();
}
