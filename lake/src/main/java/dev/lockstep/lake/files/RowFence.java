package dev.lockstep.lake.files;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Stops a parser that reads far past the row size limit without ending a row. Not thread-safe. */
final class RowFence {
  private final long bytes;
  private final LongFunction<String> place;
  private @Nullable Meter meter;
  private long line = 1;

  RowFence(long bytes, LongFunction<String> place) {
    this.bytes = bytes;
    this.place = place;
  }

  InputStream around(InputStream in) {
    meter =
        new Meter(
            in,
            count -> {
              if (count > bytes) {
                throw FileLimits.longRow(place.apply(line));
              }
            });
    return meter;
  }

  void startRow(long number) {
    line = number;
    requireNonNull(meter).restart();
  }
}
