package dev.lockstep.lake.files;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows of cells as a spreadsheet would show them, before the header row is identified. */
interface Grid {
  /** Iterates over the rows once, from the top. Not thread-safe. */
  interface Pass extends AutoCloseable {
    /** Null after the last row. */
    @Nullable Line next();

    @Override
    void close();
  }

  /** The number of rows that are sampled to detect a file's layout. */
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

  /** Whether every row includes its empty cells, so that a short row means a damaged file. */
  boolean isDelimited();

  /** As {@link RowFile#impliesDecimalPoint}. */
  boolean impliesDecimalPoint();

  /** As {@link RowFile#layout}. */
  String layout();
}
