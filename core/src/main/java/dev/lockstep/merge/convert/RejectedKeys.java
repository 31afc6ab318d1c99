package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * Under quarantine, decides which rows are rejected along with a bad row that has the same key.
 * With {@code replace_groups} the whole group is rejected. With {@code version} only the newest
 * version decides, as it would if all the rows were good.
 */
record RejectedKeys(MergeEngine engine, MergeRules rules) {
  static boolean applies(MergeRules rules) {
    return rules.options().onBadValue() == OnBadValue.QUARANTINE
        && !rules.key().isEmpty()
        && (rules.version() != null || !rules.hasUniqueKey());
  }

  /**
   * Returns a copy of the rows in which {@link MergeRules#BAD_VALUE_MESSAGE} is set for exactly the
   * rejected ones.
   */
  String over(String rows) {
    Dialect dialect = engine.dialect();
    Equality equality = new Equality(dialect);
    Column version = rules.version();
    String faulty = BadRows.condition(dialect, rules);
    String key = "PARTITION BY " + equality.partition("source", rules.key());
    String rank =
        version == null
            ? "1"
            : "rank() OVER (%s ORDER BY %s)"
                .formatted(key, dialect.descending(equality.ordered("source", version)));
    // A row whose version was the bad value has a NULL version now, but may have been the newest.
    String decides =
        version == null
            ? "1 = 1"
            : "(_lockstep_rank = 1 OR " + dialect.of("source", version) + " IS NULL)";
    String reason =
        dialect.literal(
            version == null
                ? "Another row of its group was rejected."
                : "The newest version of its key was rejected.");
    String isRejected =
        "max(CASE WHEN %s AND %s THEN 1 ELSE 0 END) OVER (%s) = 1".formatted(faulty, decides, key);
    List<String> list = Sql.each(rules.columns(), column -> dialect.of("source", column));
    if (rules.hasDeleteMarkers()) {
      list.add(
          "("
              + MergeRules.DELETE_MARKER
              + " AND NOT "
              + isRejected
              + ") AS "
              + MergeRules.DELETE_MARKER);
    }
    list.add(
        "CASE WHEN %s THEN coalesce(%2$s, %3$s) END AS %2$s"
            .formatted(isRejected, MergeRules.BAD_VALUE_MESSAGE, reason));
    return engine.scratch(
        "_lockstep_settled",
        "SELECT %s FROM (SELECT source.*, %s AS _lockstep_rank FROM %s AS source) AS source"
            .formatted(String.join(", ", list), rank, rows));
  }
}
