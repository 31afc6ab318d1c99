package dev.lockstep;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Assertions on what Lockstep throws. */
public final class Refusals {
  private Refusals() {}

  public static void assertWrongUsage(Runnable action, String... words) {
    assertThrown(LockstepException.Kind.USAGE, action, words);
  }

  public static void assertRefused(Runnable action, String... words) {
    assertThrown(LockstepException.Kind.REFUSED, action, words);
  }

  private static void assertThrown(LockstepException.Kind kind, Runnable action, String... words) {
    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(action::run)
        .withMessageContainingAll(words)
        .extracting(LockstepException::kind)
        .isEqualTo(kind);
  }
}
