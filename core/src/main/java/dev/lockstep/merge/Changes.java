package dev.lockstep.merge;

import java.util.Map;

/**
 * Classified rows, ready to apply.
 *
 * @param relation has {@link Action#COLUMN}, the address of the stored row, and the incoming values
 * @param actions how many rows have each action
 * @param counts the same, as users are told
 * @param keyIsUnique whether no two rows of the whole table are known to share the key, NULL aside
 */
public record Changes(
    String relation,
    MergeRules rules,
    Target target,
    Map<Action, Long> actions,
    Counts counts,
    boolean keyIsUnique) {

  public long count(Action... wanted) {
    return sum(actions, wanted);
  }

  static long sum(Map<Action, Long> actions, Action... wanted) {
    long sum = 0;
    for (Action action : wanted) {
      sum += actions.getOrDefault(action, 0L);
    }
    return sum;
  }

  /** Whether an update sets every column but the key's. */
  public boolean updatesWholeRows() {
    return rules.key().size() + rules.updated().size() == target.schema().columns().size();
  }

  /** Whether applying them changes the table. */
  public boolean writesRows() {
    return counts.inserted() + counts.updated() + counts.deleted() > 0;
  }
}
