package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;

/** Keeps track of a commit's files, so that they can be deleted if it never lands. Thread-safe. */
public interface Leftovers {
  /** What the names of Lockstep's own data files and their folders start with. */
  String FILE_PREFIX = "lockstep-";

  static boolean isOwnFile(Path file) {
    return Storage.name(file).startsWith(FILE_PREFIX);
  }

  /** Tells this commit from every other. */
  String id();

  /** Notes a file before it is created, makes its folder, and returns it. */
  Path expect(Path file);

  /** A name that no other data file has. */
  String newFileName();

  /** The same for a folder that another engine fills. Expected, it goes with all in it. */
  default String newFolderName() {
    return newFileName().replaceFirst("[.].*", "");
  }
}
