package dev.lockstep.connector;

import org.jspecify.annotations.Nullable;

/**
 * Detects the values of a {@link Rows.Carrier} that an engine's type cannot hold. Each method
 * returns null for a value that fits, and otherwise the reason in the form that {@link BadValue}
 * takes. Immutable.
 */
public interface ValueLimit {
  ValueLimit NONE = new ValueLimit() {};

  default @Nullable String objection(long value) {
    return null;
  }

  default @Nullable String objection(double value) {
    return null;
  }

  default @Nullable String objection(byte[] value) {
    return null;
  }
}
