package dev.lockstep.lake.table;

import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Target;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;

/**
 * Does the work of a database's unique index, which alone tells that incremental_predicates hid a
 * key.
 */
public record PredicateCheck(Engine engine) {
  public void refuseRepeatedKeys(Changes changes) {
    MergeRules rules = changes.rules();
    if (!rules.options().has(Option.INCREMENTAL_PREDICATES)
        || !rules.hasUniqueKey()
        || changes.count(Action.INSERT) == 0) {
      return;
    }
    String key = Sql.list(rules.key(), engine.dialect()::quote);
    String inserted =
        "SELECT %s FROM %s WHERE %s"
            .formatted(key, changes.relation(), Action.isAny(Action.INSERT));
    String both =
        "(%1$s UNION ALL SELECT %2$s FROM %3$s WHERE (%2$s) IN (%1$s))"
            .formatted(inserted, key, changes.target().relation());
    new KeyCheck(engine, rules.key())
        .repeats(both)
        .ifPresent(
            repeats -> {
              throw Errors.refused(
                  "The table would have %s. %s", repeats, Target.OUTSIDE_PREDICATES);
            });
  }
}
