package dev.lockstep.connector;

import org.jspecify.annotations.Nullable;

/**
 * The values of a {@link Rows.Carrier} that an engine's type cannot hold. Each method gives the
 * reason, as {@link BadValue} words it, or null for a value that fits. Immutable.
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
