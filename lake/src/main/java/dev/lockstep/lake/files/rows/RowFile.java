package dev.lockstep.lake.files.rows;

import dev.lockstep.lake.files.input.DataFile;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** A file whose rows can be read any number of times, in bounded memory. Not thread-safe. */
public interface RowFile {
  DataFile file();

  /** Its columns, distinct without regard to case. */
  List<String> names();

  /**
   * The columns that the batch's other files must have too. Any other is NULL in a file that lacks
   * it.
   */
  default List<String> requiredNames() {
    return names();
  }

  /** Gives each row, with its cells in the order of the names. */
  void read(Consumer<FileRow> rows);

  default long countRows() {
    LongAdder rows = new LongAdder();
    read(line -> rows.increment());
    return rows.sum();
  }

  /** Names a row for a message. */
  default String location(long line) {
    return file().location(line);
  }

  /** Whether the format rules out that the point in 1.234 is a thousands separator. */
  boolean impliesDecimalPoint();

  /** Its format or its delimiter. Files that differ in it may come from different programs. */
  String layout();
}
