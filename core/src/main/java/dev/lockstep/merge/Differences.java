package dev.lockstep.merge;

import dev.lockstep.Difference;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows in which a table differs from its source, in a scratch table laid out like that of
 * {@link Changes}.
 *
 * @param skipped source rows, markers aside, that differ but that the rules leave alone
 */
public record Differences(
    Engine engine, String relation, MergeRules rules, Target target, long skipped) {
  /** True for a difference that the next sync will mend. */
  public static final String PENDING = "(" + MergeRules.PENDING + " IS TRUE)";

  /** True for a difference that the rules leave alone. It is of no {@link #are kind}. */
  public static final String SKIPPED = Action.isAny(Action.SKIP, Action.TIE, Action.KEEP);

  /** The actions that mend a kind of difference. A source of changes has no orphans. */
  public String are(Difference.Kind kind) {
    String leaves = Action.isAny(Action.ABSENT, Action.DELETE);
    String updates = Action.isAny(Action.UPDATE, Action.FILL);
    return switch (kind) {
      case ORPHAN -> rules.changesOnly() ? "1 = 0" : leaves;
      case MISSING -> Action.isAny(Action.INSERT);
      case STALE -> rules.changesOnly() ? Sql.any(List.of(updates, leaves)) : updates;
      case DUPLICATE -> Action.isAny(Action.EXTRA);
    };
  }

  public long count(String condition) {
    return engine.count("SELECT count(*) FROM " + relation + " WHERE " + condition);
  }

  /** Notes that the next sync mends the rows that have this action. */
  public void excuse(Action action) {
    engine.execute(
        "UPDATE %s SET %s = true WHERE %s"
            .formatted(relation, MergeRules.PENDING, Action.isAny(action)));
  }

  /** Leaves none of them to the next sync. */
  public void blame() {
    engine.execute(
        "UPDATE %s SET %s = false WHERE %s".formatted(relation, MergeRules.PENDING, PENDING));
  }

  /** Forgets what a look at these keys finds again: their rows, and all that no key picks out. */
  public void forget(KeySet keys) {
    engine.execute(
        engine.dialect().deleteFrom(relation, "source") + " WHERE " + keys.holds("source"));
    keep(
        "NOT "
            + Sql.any(
                List.of(Action.isAny(Action.EXTRA), new KeyCheck(engine, rules.key()).anyNull())));
  }

  /** Forgets the differences that do not meet a condition. */
  public void keep(String condition) {
    engine.execute("DELETE FROM " + relation + " WHERE NOT (" + condition + ")");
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
   * Forgets the absent rows that an earlier look did not find too, among those that meet a
   * condition.
   */
  public void keepAbsentRowsOf(Differences earlier, String condition) {
    String absent = Action.isAny(Action.ABSENT);
    String before =
        "SELECT * FROM %s WHERE %s AND %s".formatted(earlier.relation, absent, condition);
    Dialect dialect = engine.dialect();
    engine.execute(
        "%s WHERE %s AND NOT EXISTS (SELECT 1 FROM %s AS target WHERE %s)"
            .formatted(
                dialect.deleteFrom(relation, "source"),
                absent,
                dialect.indexed(target.twinsShareAddress() ? noMoreThan(before) : before),
                target.sameAddress()));
  }

  /** A query for the shared addresses at which no more rows are absent than in another query. */
  private String noMoreThan(String before) {
    return "SELECT * FROM "
        + engine.scratch(
            "_lockstep_confirmed",
            """
            SELECT %1$s FROM (
              SELECT %1$s, 1 AS more FROM %2$s WHERE %3$s
              UNION ALL SELECT %1$s, -1 FROM (%4$s) AS earlier) AS looks
            GROUP BY %1$s HAVING sum(more) <= 0"""
                .formatted(Target.addressColumn(0), relation, Action.isAny(Action.ABSENT), before));
  }

  /** Why the absent rows may not be deleted, if there are too many of them. */
  public Optional<String> shrinkage(String condition) {
    return ShrinkGuard.objection(
        rules.options(),
        Changes.tally(engine, "(SELECT * FROM " + relation + " WHERE " + condition + ")"),
        rules.hasUniqueKey(),
        () -> target.count(engine, rules));
  }

  /**
   * Turns them into changes that mend them.
   *
   * @param stored the table as a commit addresses it
   */
  public Changes mend(MergeRules plain, Target stored) {
    keep("NOT " + SKIPPED);
    engine.execute(
        "UPDATE %s SET %s = %s WHERE %s"
            .formatted(relation, Action.COLUMN, Action.ABSENT.code(), Action.isAny(Action.EXTRA)));
    Map<Action, Long> actions = Changes.tally(engine, relation);
    boolean staysUnique = plain.hasUniqueKey() && stored.provesUnique(plain.key());
    return new Changes(relation, plain, stored, actions, Counts.writtenBy(actions), staysUnique);
  }
}
