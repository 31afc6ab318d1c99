package dev.lockstep.engine;

import org.jspecify.annotations.Nullable;

/**
 * Detects the values of a {@link Rows.JavaType} that an engine's type cannot hold. Each method
 * returns null for a value that fits, and otherwise the reason in the form that {@link
 * BadValueException} takes. Immutable.
 */
public interface ValueLimit {
  ValueLimit NONE = new ValueLimit() {};

  default @Nullable String violation(long value) {
    return null;
  }

  default @Nullable String violation(double value) {
    return null;
  }

  default @Nullable String violation(byte[] value) {
    return null;
  }
}
