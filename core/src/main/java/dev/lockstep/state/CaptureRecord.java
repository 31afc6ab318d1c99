package dev.lockstep.state;

import dev.lockstep.CaptureStatus;
import dev.lockstep.text.Json;
import org.jspecify.annotations.Nullable;

/** A {@link CaptureStatus} as it is reported. */
public record CaptureRecord(
    @Override String position,
    @Override @Nullable Double lagSeconds,
    @Override @Nullable Long behindBytes,
    @Override @Nullable Long retainedBytes,
    @Override @Nullable String slot)
    implements CaptureStatus {
  public static CaptureRecord of(
      CapturePosition position,
      @Nullable Double lagSeconds,
      @Nullable Long behindBytes,
      @Nullable Long retainedBytes) {
    return new CaptureRecord(
        position.text(),
        lagSeconds,
        behindBytes,
        retainedBytes,
        position.parsed().textOrNull(CapturePosition.SLOT));
  }

  /** Returns the JSON that {@code status} and {@code sync} print; null for null. */
  public static @Nullable Json toJson(@Nullable CaptureStatus status) {
    if (status == null) {
      return null;
    }
    Double lag = status.lagSeconds();
    return new Json()
        .put("position", status.position())
        .put("lag_seconds", lag == null ? null : RunRecord.milliseconds(lag))
        .put("behind_bytes", status.behindBytes())
        .put("retained_bytes", status.retainedBytes())
        .put("slot", status.slot());
  }
}
