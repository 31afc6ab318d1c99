package dev.lockstep.lake.storage;

import java.nio.file.Path;
import java.util.Iterator;

/** Lines that are only ever added to. A kill can cut the last short, or leave some twice. */
public interface Log {
  void append(String line);

  /** The files that hold the lines, newest first. */
  Iterator<Path> parts();

  void delete();
}
