package dev.lockstep.lake.storage;

import java.nio.file.Path;
import java.util.Iterator;

/**
 * An append-only log of text lines. After a crash, the last line may be incomplete and some lines
 * may appear twice.
 */
public interface AppendLog {
  void append(String line);

  /** Returns the files that hold the lines, newest first. */
  Iterator<Path> parts();

  void delete();
}
