package dev.lockstep.connector;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a run meets databases, files and the clock. Only the fault simulation comes between.
 * Thread-safe.
 */
public final class FailurePoints {
  /** What comes between. */
  public interface Interference {
    /** A stand-in with the same interfaces. */
    <T> T watched(T real, Object place);

    void pause(Duration duration) throws InterruptedException;

    long nanoTime();
  }

  private static volatile @Nullable Interference installed;

  private FailurePoints() {}

  /** Applies to every run in this JVM; null removes it. */
  public static void install(@Nullable Interference interference) {
    installed = interference;
  }

  /** What to use for an engine's JDBC connection, or for a piece of work on a file. */
  public static <T> T watched(T real, Object place) {
    Interference interference = installed;
    return interference == null ? real : interference.watched(real, place);
  }

  /** As {@link System#nanoTime}, for a wait that {@link Waiting#pause} fills. */
  public static long nanoTime() {
    Interference interference = installed;
    return interference == null ? System.nanoTime() : interference.nanoTime();
  }

  static void pause(Duration duration) throws InterruptedException {
    Interference interference = installed;
    if (interference == null) {
      Thread.sleep(duration.toMillis());
    } else {
      interference.pause(duration);
    }
  }
}
