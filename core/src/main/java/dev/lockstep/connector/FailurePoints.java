package dev.lockstep.connector;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hooks around a run's use of databases, files and the clock, at which the fault simulation injects
 * failures. They do nothing in production. Thread-safe.
 *
 * <p>The simulation also runs against the jars of release 0.1.0, so these names must stay.
 */
public final class FailurePoints {
  /** The hooks that the fault simulation implements. */
  public interface Interference {
    /** Returns a proxy with the same interfaces as the real object. */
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

  /**
   * Returns the object to use in place of a JDBC connection or a file operation. Outside the
   * simulation it is the real one.
   */
  public static <T> T watched(T real, Object place) {
    Interference interference = installed;
    return interference == null ? real : interference.watched(real, place);
  }

  /**
   * Like {@link System#nanoTime}, but simulated along with {@link Waits#pause}. Use it to time a
   * wait made of such pauses.
   */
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
