package dev.lockstep.lake.files.rows;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** Counts the bytes that are read, so that a parser can be stopped before it buffers too many. */
public final class CountingInputStream extends FilterInputStream {
  private final LongConsumer check;
  private long count;

  /** The check is given the count after each read, and throws to end the reading. */
  public CountingInputStream(InputStream in, LongConsumer check) {
    super(in);
    this.check = check;
  }

  long count() {
    return count;
  }

  void restart() {
    count = 0;
  }

  @Override
  public int read() throws IOException {
    int next = in.read();
    count += next < 0 ? 0 : 1;
    check.accept(count);
    return next;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int read = in.read(into, offset, length);
    count += Math.max(read, 0);
    check.accept(count);
    return read;
  }
}
