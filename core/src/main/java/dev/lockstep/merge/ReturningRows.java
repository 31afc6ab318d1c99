package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Optional;

/**
 * Finds the new rows whose key the table keeps as a soft-deleted row. Such a row counts as
 * inserted, but is written as an update of the kept row, so that the key stays unique.
 */
record ReturningRows(MergeEngine engine, ClassifiedRows changes) {
  /** Returns the changes with an UPDATE in place of each such INSERT. */
  ClassifiedRows asUpdates() {
    MergeRules rules = changes.rules();
    MergeTarget target = changes.target();
    Optional<Column> deletedAt = rules.audit().deletedAt(target.schema().columns());
    if (deletedAt.isEmpty() || changes.count(Action.INSERT) == 0) {
      return changes;
    }
    String kept = engine.scratch("_lockstep_kept", keptRows(deletedAt.get()));
    if (!engine.exists(kept + " AS target", "1 = 1")) {
      return changes;
    }
    Dialect dialect = engine.dialect();
    KeyedRelation lookup = new KeyedRelation(dialect, kept, "target", rules.key());
    String relation =
        engine.scratch(
            "_lockstep_returning",
            """
            SELECT CASE WHEN target.%s IS NULL THEN source.%2$s ELSE %3$s END AS %2$s, %4$s, %5$s
            FROM %6$s AS source LEFT JOIN %7$s AS target ON %8$s AND %9$s"""
                .formatted(
                    MergeTarget.addressColumn(0),
                    Action.COLUMN,
                    Action.UPDATE.code(),
                    Sql.list(
                        target.addressColumns(),
                        part -> "coalesce(target.%1$s, source.%1$s) AS %1$s".formatted(part)),
                    Sql.list(rules.columns(), column -> dialect.of("source", column)),
                    changes.relation(),
                    lookup.whole(),
                    lookup.matchesKeyOf("source"),
                    Action.isAny(Action.INSERT)));
    return new ClassifiedRows(
        relation,
        rules,
        target,
        ClassifiedRows.tally(engine, relation),
        changes.counts(),
        changes.keyIsUnique(),
        changes.incoming());
  }

  /**
   * A table without a unique index may keep several rows of a key. The last deleted one returns.
   */
  private String keptRows(Column deletedAt) {
    Dialect dialect = engine.dialect();
    List<Column> key = changes.rules().key();
    String names = Sql.list(key, dialect::quote);
    String address = String.join(", ", changes.target().addressColumns());
    KeySet inserted =
        new KeySet(
            engine,
            "(SELECT %s FROM %s AS _lockstep_rows WHERE %s)"
                .formatted(names, changes.relation(), Action.isAny(Action.INSERT)),
            key);
    return """
        SELECT %1$s, %2$s FROM (
          SELECT %1$s, %2$s, row_number() OVER (PARTITION BY %3$s ORDER BY %4$s DESC) AS _lockstep_copy
          FROM %5$s AS _lockstep_rows) AS _lockstep_rows
        WHERE _lockstep_copy = 1"""
        .formatted(
            address,
            names,
            new Equality(dialect).partition("_lockstep_rows", key),
            dialect.quote(deletedAt),
            changes
                .target()
                .allRows(
                    List.of(
                        dialect.of("target", deletedAt) + " IS NOT NULL",
                        inserted.containsKeyOf("target"))));
  }
}
