package dev.lockstep.lake.files;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows of cells as a spreadsheet would show them, before any is known to be the header. */
interface Grid {
  /** One reading from the top. Not thread-safe. */
  interface Pass extends AutoCloseable {
    /** Null after the last row. */
    @Nullable Line next();

    @Override
    void close();
  }

  /** How many rows are enough to tell a file's layout by. */
  int SAMPLE = 30;

  Pass open();

  /** Gives the first rows that are not empty, from a line on. */
  default void sample(long from, Consumer<Line> rows) {
    sample(from, SAMPLE, rows);
  }

  /** The same, up to a number of rows. */
  default void sample(long from, long most, Consumer<Line> rows) {
    try (Pass pass = open()) {
      long left = most;
      for (Line line = pass.next(); line != null && left > 0; line = pass.next()) {
        if (line.number() >= from && !line.isEmpty()) {
          rows.accept(line);
          left--;
        }
      }
    }
  }

  /** Names a row for a message. */
  String place(long line);

  /** Whether each row spells out its empty cells, so that a short one is damaged. */
  boolean isDelimited();

  /** As {@link RowFile#impliesDecimalPoint}. */
  boolean impliesDecimalPoint();

  /** As {@link RowFile#layout}. */
  String layout();
}
