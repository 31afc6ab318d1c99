package dev.lockstep.lake.files;

import java.util.List;
import java.util.function.Consumer;

/** A file whose rows can be read any number of times, in bounded memory. Not thread-safe. */
interface RowFile {
  DataFile file();

  /** Its columns, distinct without regard to case. */
  List<String> names();

  /** Gives each row, with its cells in the order of the names. */
  void read(Consumer<Line> rows);

  /** Names a row for a message. */
  default String place(long line) {
    return file().place(line);
  }

  /** Whether the format rules out that a point in 1.234 parts thousands. */
  boolean impliesDecimalPoint();
}
