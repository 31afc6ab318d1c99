package dev.lockstep.state;

import dev.lockstep.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * What the next run must know of the reads before it, besides their cursor and definition.
 *
 * @param strategyChosen whether a user named the saved strategy, which otherwise was a default
 * @param position as JSON, how far the source's history had got when rows were last written from
 *     it; null if that is not known
 * @param counts of the source's rows below the saved cursor; null if none were taken
 */
public record LastRead(
    boolean strategyChosen, @Nullable String position, @Nullable CursorCounts counts) {
  public static final LastRead NONE = new LastRead(false, null, null);

  public LastRead withPosition(@Nullable String other) {
    return new LastRead(strategyChosen, other, counts);
  }

  public LastRead withCounts(@Nullable CursorCounts other) {
    return new LastRead(strategyChosen, position, other);
  }

  /** Adds its fields to a state's. */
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
  }

  static LastRead fromJson(Json state) {
    return new LastRead(
        state.has("strategy_chosen") && state.flag("strategy_chosen"),
        state.object("position").map(Json::toString).orElse(null),
        state.object("counts").map(CursorCounts::fromJson).orElse(null));
  }
}
