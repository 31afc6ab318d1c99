package dev.lockstep.lake.format;

import java.nio.file.Path;

/** Keeps track of a commit's files, so that they can be deleted if it never lands. Thread-safe. */
public interface Leftovers {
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
