package dev.lockstep.state;

import dev.lockstep.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * What the next run needs to know about earlier reads, besides the cursor and the definition.
 *
 * @param strategyChosen true if the user set the saved strategy, and false if it was a default
 * @param position as JSON, the source's position in its own history when rows were last written
 *     from it; null if that is not known
 * @param counts the counts of the source's rows below the saved cursor; null if none were taken
 * @param capture the position in the source's changes; null unless the table sets {@code capture}
 */
public record LastRead(
    boolean strategyChosen,
    @Nullable String position,
    @Nullable CursorCounts counts,
    @Nullable CapturePosition capture) {
  public static final LastRead NONE = new LastRead(false, null, null, null);

  public LastRead withPosition(@Nullable String other) {
    return new LastRead(strategyChosen, other, counts, capture);
  }

  public LastRead withCounts(@Nullable CursorCounts other) {
    return new LastRead(strategyChosen, position, other, capture);
  }

  public LastRead withCapture(@Nullable CapturePosition other) {
    return new LastRead(strategyChosen, position, counts, other);
  }

  /** Adds these fields to the JSON of a table's state. */
  void addTo(Json state) {
    if (strategyChosen) {
      state.put("strategy_chosen", true);
    }
    if (position != null) {
      state.put("position", Json.parse(position));
    }
    if (counts != null) {
      state.put("counts", counts.toJson());
    }
    if (capture != null) {
      state.put("capture", capture.toJson());
    }
  }

  static LastRead fromJson(Json state) {
    return new LastRead(
        state.has("strategy_chosen") && state.flag("strategy_chosen"),
        state.object("position").map(Json::toString).orElse(null),
        state.object("counts").map(CursorCounts::fromJson).orElse(null),
        CapturePosition.within(state));
  }
}
