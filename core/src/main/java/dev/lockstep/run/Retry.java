package dev.lockstep.run;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Waits;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Message;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Retries work a limited number of times after a transient failure. One per run; thread-safe. */
public final class Retry {
  private static final int RETRIES = 3;

  /**
   * Failures on which one table has used up its retries. Other tables that meet them fail at once.
   */
  private final Set<Message> exhausted = ConcurrentHashMap.newKeySet();

  private final boolean pauses;

  public Retry() {
    this(true);
  }

  private Retry(boolean pauses) {
    this.pauses = pauses;
  }

  /** Retries once and without a pause, for a caller that will itself try again later. */
  public static Retry once() {
    return new Retry(false);
  }

  public void run(Runnable work, Consumer<String> warnings) {
    for (int retry = 0; ; retry++) {
      try {
        work.run();
        return;
      } catch (LockstepException e) {
        if (e.kind() != LockstepException.Kind.TRANSIENT || exhausted.contains(Message.of(e))) {
          throw e;
        }
        if (!pauses) {
          if (retry > 0) {
            exhausted.add(Message.of(e));
            throw e;
          }
          continue;
        }
        if (retry == RETRIES) {
          exhausted.add(Message.of(e));
          throw Errors.withDetail(e, "Gave up after " + (RETRIES + 1) + " attempts.");
        }
        warnings.accept("Trying again: " + Message.of(e));
        Waits.pause(Duration.ofSeconds(1L << retry));
      }
    }
  }
}
