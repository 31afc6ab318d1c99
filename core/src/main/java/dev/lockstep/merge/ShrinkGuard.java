package dev.lockstep.merge;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Words;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Stops a run that would delete all or most of a table's rows because the source did not return
 * them.
 */
final class ShrinkGuard {
  private static final int SMALL_TABLE = 20;

  private ShrinkGuard() {}

  /**
   * Returns an error message if the changes would delete too many rows.
   *
   * @param byKey false if there is no unique key, so that an edited row looks like one delete and
   *     one insert
   */
  static Optional<String> violation(
      Options options, Map<Action, Long> actions, boolean byKey, LongSupplier stored) {
    long absent = ClassifiedRows.sum(actions, Action.ABSENT);
    if (absent == 0 || options.isOn(Option.ALLOW_SHRINK)) {
      return Optional.empty();
    }
    long rows = stored.getAsLong();
    long inserted = ClassifiedRows.sum(actions, Action.INSERT);
    long lost = byKey ? absent : absent - inserted;
    boolean empties =
        rows + inserted
            == ClassifiedRows.sum(actions, Action.ABSENT, Action.DELETE, Action.DUPLICATE);
    return empties || (rows > SMALL_TABLE && lost * 2 > rows)
        ? Optional.of(
            "The source lacks %s of the destination's %s. That may be a mistake, so none were deleted. If the source is right, run again with allow_shrink (--allow-shrink)."
                .formatted(Words.number(lost), Words.count(rows, "row")))
        : Optional.empty();
  }
}
