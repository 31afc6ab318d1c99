package dev.lockstep.merge;

import dev.lockstep.Difference;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.TableChange;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows in which a table differs from its source, in a scratch table with the same layout as
 * that of {@link ClassifiedRows}.
 *
 * @param skipped how many source rows differ but are left alone by the rules, not counting delete
 *     markers
 * @param incoming the relation of the source rows that were compared
 */
public record Differences(
    MergeEngine engine,
    String relation,
    MergeRules rules,
    MergeTarget target,
    long skipped,
    String incoming) {
  /** An SQL condition that is true for a difference that the next sync will fix. */
  public static final String PENDING = "coalesce(" + MergeRules.PENDING + ", false)";

  /**
   * An SQL condition that is true for a difference that the rules leave alone. Such a row belongs
   * to no {@link #conditionFor kind} of difference.
   */
  public static final String SKIPPED = Action.isAny(Action.SKIP, Action.SAME_VERSION, Action.KEEP);

  /**
   * Returns an SQL condition that selects one kind of difference. A source of changes has no
   * orphans: a row that it should have deleted counts as stale.
   */
  public String conditionFor(Difference.Kind kind) {
    String leaves = Action.isAny(Action.ABSENT, Action.DELETE);
    String updates = Action.isAny(Action.UPDATE, Action.BACKFILL);
    return switch (kind) {
      case ORPHAN -> rules.changesOnly() ? "1 = 0" : leaves;
      case MISSING -> Action.isAny(Action.INSERT);
      case STALE -> rules.changesOnly() ? Sql.any(List.of(updates, leaves)) : updates;
      case DUPLICATE -> Action.isAny(Action.DUPLICATE);
    };
  }

  public long count(String condition) {
    return engine.count("SELECT count(*) FROM " + relation + " WHERE " + condition);
  }

  /**
   * Marks the rows that have this action as pending, which means that the next sync will fix them.
   */
  public void markPending(Action action) {
    markPending(action, "1 = 1");
  }

  /** Marks the rows that have this action and meet a condition as pending. */
  public void markPending(Action action, String condition) {
    engine.change(
        new TableChange.Update(
            relation, MergeRules.PENDING, "true", Action.isAny(action) + " AND " + condition));
  }

  /** Marks the differences that have one of these keys as pending. A sync leaves duplicates. */
  public void markPending(KeySet keys) {
    engine.change(
        new TableChange.Update(
            relation,
            MergeRules.PENDING,
            "true",
            "NOT %s AND NOT %s AND %s"
                .formatted(SKIPPED, Action.isAny(Action.DUPLICATE), keys.containsKeyOf("target"))));
  }

  /** Marks every difference as not pending, so that each one needs a repair. */
  public void clearPending() {
    engine.change(new TableChange.Update(relation, MergeRules.PENDING, "false", PENDING));
  }

  /**
   * Removes the differences that comparing these keys again would find a second time: the rows with
   * these keys, all duplicates, and all rows with a NULL key.
   */
  public void removeKeys(KeySet keys) {
    engine.change(new TableChange.Delete(relation, keys.containsKeyOf("source")));
    retainWhere(
        "NOT "
            + Sql.any(
                List.of(
                    Action.isAny(Action.DUPLICATE),
                    new KeyCheck(engine, rules.key()).anyNull("source"))));
  }

  /** Removes the differences that do not meet a condition. */
  public void retainWhere(String condition) {
    engine.change(new TableChange.Delete(relation, "NOT (" + condition + ")"));
  }

  /** The keys of the differences that meet a condition. */
  public KeySet keys(String condition) {
    return KeySet.of(
        engine,
        "_lockstep_sought",
        rules.key(),
        "(SELECT * FROM " + relation + " WHERE " + condition + ")");
  }

  /**
   * Removes the absent rows that an earlier comparison does not confirm. Only those of the earlier
   * differences that meet the condition count as confirmation.
   */
  public void retainConfirmedAbsentRows(Differences earlier, String condition) {
    String absent = Action.isAny(Action.ABSENT);
    String before =
        "SELECT * FROM %s WHERE %s AND %s".formatted(earlier.relation, absent, condition);
    String confirmed =
        engine
            .dialect()
            .indexed(target.duplicatesShareAddress() ? confirmedAddresses(before) : before);
    engine.change(
        new TableChange.Delete(
            relation,
            "%s AND NOT EXISTS (SELECT 1 FROM %s AS target WHERE %s)"
                .formatted(absent, confirmed, target.sameAddress())));
  }

  /**
   * Returns a query for the addresses at which no more rows are absent now than in the earlier
   * comparison. Identical rows share an address, so they must be counted.
   */
  private String confirmedAddresses(String before) {
    return "SELECT * FROM "
        + engine.scratch(
            "_lockstep_confirmed",
            """
            SELECT %1$s FROM (
              SELECT %1$s, 1 AS more FROM %2$s WHERE %3$s
              UNION ALL SELECT %1$s, -1 FROM (%4$s) AS earlier) AS looks
            GROUP BY %1$s HAVING sum(more) <= 0"""
                .formatted(
                    MergeTarget.addressColumn(0), relation, Action.isAny(Action.ABSENT), before));
  }

  /** Returns an error message if deleting the absent rows would remove too much of the table. */
  public Optional<String> shrinkViolation(String condition) {
    return ShrinkGuard.violation(
        rules.options(),
        ClassifiedRows.tally(engine, "(SELECT * FROM " + relation + " WHERE " + condition + ")"),
        rules.hasUniqueKey(),
        () -> target.count(engine, rules));
  }

  /**
   * Turns these differences into the changes that repair them.
   *
   * @param stored the table, with the row addresses that a commit uses
   */
  public ClassifiedRows toRepairChanges(MergeRules plain, MergeTarget stored) {
    retainWhere("NOT " + SKIPPED);
    engine.change(
        new TableChange.Update(
            relation, Action.COLUMN, Action.ABSENT.code(), Action.isAny(Action.DUPLICATE)));
    Map<Action, Long> actions = ClassifiedRows.tally(engine, relation);
    boolean staysUnique = plain.hasUniqueKey() && stored.provesUnique(plain.key());
    return new ReturningRows(
            engine,
            new ClassifiedRows(
                relation,
                plain,
                stored,
                actions,
                ClassifiedRows.countWrites(actions),
                staysUnique,
                incoming))
        .asUpdates();
  }
}
