package dev.lockstep.state;

import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.text.Json;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The place in the source's changes up to which a table is current.
 *
 * @param name the {@code capture_name} that it was read under
 * @param json the position as JSON, which only the source's connector interprets
 */
public record CapturePosition(CaptureMethod method, String name, String json) {
  /** The field that every connector's position has: the position as users see it. */
  public static final String TEXT = "position";

  /** The field that names the replication slot, if the source has one. */
  public static final String SLOT = "slot";

  public Json parsed() {
    return Json.parse(json);
  }

  public String text() {
    return parsed().text(TEXT);
  }

  Json toJson() {
    return new Json().put("method", method.toString()).put("name", name).put("at", parsed());
  }

  /** Reads the position that a part of the state holds, if it has one. */
  static @Nullable CapturePosition within(Json parent) {
    return parent.object("capture").map(CapturePosition::fromJson).orElse(null);
  }

  private static CapturePosition fromJson(Json json) {
    return new CapturePosition(
        CaptureMethod.valueOf(json.text("method").toUpperCase(Locale.ROOT)),
        json.text("name"),
        json.object("at")
            .filter(at -> at.has(TEXT))
            .orElseThrow(() -> new IllegalArgumentException("its log position is missing"))
            .toString());
  }
}
