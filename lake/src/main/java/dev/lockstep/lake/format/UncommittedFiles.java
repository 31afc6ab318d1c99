package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;

/**
 * Tracks the files written for a commit, so that they can be deleted if the commit fails.
 * Thread-safe.
 */
public interface UncommittedFiles {
  /** The prefix of the names of data files and data folders that Lockstep creates. */
  String FILE_PREFIX = "lockstep-";

  static boolean isOwnFile(Path file) {
    return Storage.name(file).startsWith(FILE_PREFIX);
  }

  /** Returns an id that is unique to this commit. */
  String id();

  /** Registers a file before it is created, creates its parent folder, and returns the file. */
  Path register(Path file);

  /** Returns a unique name for a data file. */
  String newFileName();

  /**
   * Returns a unique name for a folder that another engine writes into. If the folder is
   * registered, a failed commit deletes it with all its contents.
   */
  default String newFolderName() {
    return newFileName().replaceFirst("[.].*", "");
  }
}
