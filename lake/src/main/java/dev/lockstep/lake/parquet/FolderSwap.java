package dev.lockstep.lake.parquet;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.Leftovers;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** How one folder's set of files takes the place of another. */
sealed interface FolderSwap permits RenamingSwap, CopyingSwap {
  /**
   * What a commit makes of the folder that was listed.
   *
   * @param leftovers the commit's
   * @param added the new files, below {@link #next}
   */
  record Change(
      Leftovers leftovers,
      Listing read,
      List<Path> added,
      Set<Path> removed,
      String definition,
      String state) {
    String id() {
      return leftovers.id();
    }
  }

  static FolderSwap of(Path table) {
    return Storage.isLocal(table) ? new RenamingSwap(table) : new CopyingSwap(table);
  }

  Path table();

  /** How often a folder that keeps changing is listed. */
  int LISTINGS = 20;

  /** Where a commit's new files wait, under the names that they will have in the table's folder. */
  Path next(String id);

  /** Notes a new file before it is written, and returns it. */
  Path expect(Path file, Leftovers leftovers);

  /** Where the state's own files are written, given whether the table exists. */
  Path stateFolder(boolean exists);

  /** Whether a commit has landed that plain readers do not see whole yet. */
  boolean isHalfway();

  /** Lists the table's last commit, even while another process swaps it. */
  Listing list();

  /** The failure after the last of the {@link #LISTINGS}. */
  default LockstepException keptChanging() {
    return Errors.passing("%s kept changing while it was being listed.", table());
  }

  /** Fails as transient unless the folder is still as it was read. */
  void commit(Change change);

  /**
   * Completes a swap that has begun, or else discards its preparation; returns the files discarded.
   */
  long recover();
}
