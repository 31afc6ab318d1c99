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
  }

  static LastRead fromJson(Json state) {
    return new LastRead(
        state.has("strategy_chosen") && state.flag("strategy_chosen"),
        state.object("position").map(Json::toString).orElse(null),
        state.object("counts").map(CursorCounts::fromJson).orElse(null));
  }
}
