package dev.lockstep.lake.files.grid;

import dev.lockstep.lake.files.rows.FileRow;
import dev.lockstep.lake.files.rows.RowFile;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows of cells as a spreadsheet would show them, before the header row is identified. */
public interface Grid {
  /** Iterates over the rows once, from the top. Not thread-safe. */
  interface RowReader extends AutoCloseable {
    /** Null after the last row. */
    @Nullable FileRow next();

    @Override
    void close();
  }

  /** The number of rows that are sampled to detect a file's layout. */
  int SAMPLE = 30;

  RowReader open();

  /** Gives the first rows that are not empty, from a line on. */
  default void sample(long from, Consumer<FileRow> rows) {
    sample(from, SAMPLE, rows);
  }

  /** The same, up to a number of rows. */
  default void sample(long from, long most, Consumer<FileRow> rows) {
    try (RowReader reader = open()) {
      long left = most;
      for (FileRow line = reader.next(); line != null && left > 0; line = reader.next()) {
        if (line.number() >= from && !line.isEmpty()) {
          rows.accept(line);
          left--;
        }
      }
    }
  }

  /** Names a row for a message. */
  String location(long line);

  /** Whether every row includes its empty cells, so that a short row means a damaged file. */
  boolean isDelimited();

  /** As {@link RowFile#impliesDecimalPoint}. */
  boolean impliesDecimalPoint();

  /** As {@link RowFile#layout}. */
  String layout();
}
