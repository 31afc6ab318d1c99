package dev.lockstep.pipeline;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a pipeline's results are sent. Each is null if the file does not configure it. */
public record ReportTargets(
    @Nullable Loki loki, @Nullable HttpTarget webhook, @Nullable HttpTarget heartbeat) {
  public static final ReportTargets NONE = new ReportTargets(null, null, null);

  public boolean any() {
    return loki != null || webhook != null || heartbeat != null;
  }

  /** Loki's push endpoint, and the user's labels for every stream. */
  public record Loki(HttpTarget push, Map<String, String> labels) {}
}
