package dev.lockstep.merge;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Words;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Keeps absence from the source from emptying a table, or from deleting most of it. */
final class ShrinkGuard {
  private static final int SMALL_TABLE = 20;

  private ShrinkGuard() {}

  /**
   * Why classified rows may not be applied, if they may not.
   *
   * @param byKey false if an edited row looks like one delete and one insert
   */
  static Optional<String> objection(
      Options options, Map<Action, Long> actions, boolean byKey, LongSupplier stored) {
    long absent = Changes.sum(actions, Action.ABSENT);
    if (absent == 0 || options.isOn(Option.ALLOW_SHRINK)) {
      return Optional.empty();
    }
    long rows = stored.getAsLong();
    long inserted = Changes.sum(actions, Action.INSERT);
    long lost = byKey ? absent : absent - inserted;
    boolean empties =
        rows + inserted == Changes.sum(actions, Action.ABSENT, Action.DELETE, Action.EXTRA);
    return empties || (rows > SMALL_TABLE && lost * 2 > rows)
        ? Optional.of(
            "The source lacks %s of the destination's %s, so none were deleted. If the source is right, run again with allow_shrink (--allow-shrink)."
                .formatted(Words.number(lost), Words.count(rows, "row")))
        : Optional.empty();
  }
}
