package dev.lockstep.testing;

import java.io.IOException;
import java.io.UncheckedIOException;

/** For I/O whose failure can only fail the test. */
public final class Unchecked {
  public interface Operation<T> {
    T run() throws IOException;
  }

  private Unchecked() {}

  public static <T> T unchecked(Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
