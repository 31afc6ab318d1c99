package dev.lockstep.sync;

import dev.lockstep.SyncListener;
import dev.lockstep.text.Errors;

/**
 * How a pipeline runs, as opposed to what it does.
 *
 * @param memory the budget in bytes, or 0 for the default
 */
public record RunSettings(int threads, long memory, SyncListener listener) {
  public static final RunSettings DEFAULT = new RunSettings(1, 0, new SyncListener() {});

  private static final int MOST_THREADS = 64;
  private static final long LEAST_MEMORY = 256L << 20;

  public RunSettings withThreads(int count) {
    if (count < 1 || count > MOST_THREADS) {
      throw Errors.usage("threads must be from 1 to %d, not %d.", MOST_THREADS, count);
    }
    return new RunSettings(count, memory, listener);
  }

  public RunSettings withMemory(long bytes) {
    if (bytes < LEAST_MEMORY) {
      throw Errors.usage("memory must be at least 256m.");
    }
    return new RunSettings(threads, bytes, listener);
  }

  public RunSettings withListener(SyncListener other) {
    return new RunSettings(threads, memory, other);
  }
}
