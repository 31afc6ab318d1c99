package dev.lockstep.lake.files.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.lake.files.input.FileLimits;
import java.io.InputStream;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Stops a parser that reads far past the row size limit without ending a row. Not thread-safe. */
public final class RowSizeGuard {
  private final long bytes;
  private final LongFunction<String> place;
  private @Nullable CountingInputStream counter;
  private long line = 1;

  public RowSizeGuard(long bytes, LongFunction<String> place) {
    this.bytes = bytes;
    this.place = place;
  }

  public InputStream wrap(InputStream in) {
    counter =
        new CountingInputStream(
            in,
            count -> {
              if (count > bytes) {
                throw FileLimits.longRow(place.apply(line));
              }
            });
    return counter;
  }

  public void startRow(long number) {
    line = number;
    requireNonNull(counter).restart();
  }
}
