package dev.lockstep.merge;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.state.Counts;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows that have been given an {@link Action} and are ready to apply.
 *
 * @param relation has {@link Action#COLUMN}, the address of the stored row, and the incoming values
 * @param actions how many rows have each action
 * @param counts the same numbers, grouped as they are reported to users, for whom an update of a
 *     soft-deleted row is an insert
 * @param keyIsUnique true if the key is known to be unique in the whole table, apart from NULL keys
 * @param incoming the relation of all the source rows that were compared, including the unchanged
 *     ones; null if there is none
 */
public record ClassifiedRows(
    String relation,
    MergeRules rules,
    MergeTarget target,
    Map<Action, Long> actions,
    Counts counts,
    boolean keyIsUnique,
    @Nullable String incoming) {

  public long count(Action... wanted) {
    return sum(actions, wanted);
  }

  public long count(List<Action> wanted) {
    return count(wanted.toArray(Action[]::new));
  }

  /** Wraps a relation whose rows have their actions already. */
  public static ClassifiedRows of(
      MergeEngine engine, String relation, MergeRules rules, MergeTarget target) {
    Map<Action, Long> actions = tally(engine, relation);
    return new ClassifiedRows(relation, rules, target, actions, countWrites(actions), false, null);
  }

  /** How many classified rows have each action. */
  static Map<Action, Long> tally(MergeEngine engine, String relation) {
    Map<Action, Long> actions = new EnumMap<>(Action.class);
    for (Row row :
        engine.query(
            "SELECT %1$s, count(*) FROM %2$s AS classified GROUP BY %1$s"
                .formatted(Action.COLUMN, relation))) {
      actions.put(Action.ofCode(row.text(0)), row.number(1));
    }
    return actions;
  }

  /** Returns the net number of rows that these changes add to the table. */
  public long netRowsAdded() {
    if (rules.keepsHistory()) {
      return count(Action.INSERT, Action.UPDATE);
    }
    return count(Action.INSERT) - (rules.audit().deletesSoftly() ? 0 : counts.deleted());
  }

  /** Returns the same changes for a target that addresses its rows in another way. */
  public ClassifiedRows withTarget(MergeTarget other) {
    return new ClassifiedRows(relation, rules, other, actions, counts, keyIsUnique, incoming);
  }

  /**
   * Returns the changes with some actions. The relation still holds the others, so a statement must
   * select its actions.
   */
  public ClassifiedRows only(List<Action> wanted) {
    Map<Action, Long> some = new EnumMap<>(Action.class);
    wanted.forEach(action -> some.put(action, count(action)));
    return new ClassifiedRows(
        relation, rules, target, some, countWrites(some), keyIsUnique, incoming);
  }

  /** Returns the changes in another relation, to which some of these have been copied. */
  public ClassifiedRows in(MergeEngine engine, String copy) {
    Map<Action, Long> some = tally(engine, copy);
    return new ClassifiedRows(copy, rules, target, some, countWrites(some), keyIsUnique, incoming);
  }

  static long sum(Map<Action, Long> actions, Action... wanted) {
    long sum = 0;
    for (Action action : wanted) {
      sum += actions.getOrDefault(action, 0L);
    }
    return sum;
  }

  /** True if an update sets every column that is not part of the key. */
  public boolean updatesWholeRows() {
    return rules.updatesWholeRows(target.schema());
  }

  /** True if applying these changes inserts, updates or deletes any row. */
  public boolean writesRows() {
    return counts.inserted() + counts.updated() + counts.deleted() > 0;
  }

  /** Turns the number of rows for each action into counts of inserts, updates and deletes. */
  static Counts countWrites(Map<Action, Long> actions) {
    return new Counts(
        sum(actions, Action.INSERT),
        sum(actions, Action.UPDATE, Action.BACKFILL),
        0,
        0,
        sum(actions, Action.DELETE, Action.ABSENT));
  }
}
