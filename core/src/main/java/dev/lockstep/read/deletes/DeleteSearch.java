package dev.lockstep.read.deletes;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.TableChange;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.KeyLookup;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.Optional;

/**
 * Finds the stored keys that the source no longer has. Sums only say where to look ({@link
 * SuspectKeys}); a key counts as deleted if a read of the source's keys lacks it.
 *
 * @param query for the whole table. It ignores {@code initial_value}, because a stored row from
 *     before that value still exists.
 */
public record DeleteSearch(TableContext context, SourceQuery query) {
  /** Returns the stage with the deleted keys, and with any rows that had to be read again. */
  public Stage complete(Stage stage) {
    MergeEngine engine = context.engine();
    TableMapping mapping = query.mapping();
    ConvertedRows incoming = mapping.convert(engine, stage.relation());
    MergeRules rules = incoming.rules();
    MergeTarget target = mapping.expectedTarget(context, rules, incoming.widened());
    String hasKey = "NOT (" + new KeyCheck(engine, rules.key()).anyNull("target") + ")";
    context.recorder().progress("summing", 0, 0);
    Optional<SuspectKeys> suspects =
        SuspectKeys.find(
            context, query, incoming, target.rows(engine.dialect(), rules, List.of(hasKey)));
    mapping.source().files().confirm().run();
    if (suspects.isEmpty()) {
      return stage;
    }
    KeySet inSource = sourceKeys(suspects.get(), rules);
    String stored = target.rows(engine.dialect(), rules, List.of(hasKey, suspects.get().stored()));
    // A row that this run has read is kept, even if the source has deleted it since. The next run
    // finds that.
    KeySet lacking =
        (rules.hasUniqueKey()
                ? new KeySet(engine, stored, rules.key()).without(inSource, "_lockstep_unmatched")
                : shrunkGroups(stored, inSource))
            .without(keysOf(incoming), "_lockstep_lacking");
    if (lacking.isEmpty()) {
      return stage;
    }
    // A scan without a snapshot may have missed a row, and a group may have lost only some of its
    // rows. Whatever a lookup of those keys finds is merged like any other change.
    Stage all =
        query.engine().mayMissRows() || !rules.hasUniqueKey()
            ? joined(stage, new KeyLookup(context, query).rowsOf(lacking))
            : stage;
    return new Stage(
        all.relation(),
        all.rows(),
        converted -> lacking.without(keysOf(converted), "_lockstep_deleted"));
  }

  private KeySet keysOf(ConvertedRows rows) {
    return new KeySet(context.engine(), rows.allRows(), rows.rules().key());
  }

  private KeySet sourceKeys(SuspectKeys suspects, MergeRules rules) {
    TableMapping keys = query.mapping().project(query.mapping().key());
    Stage read =
        Stage.of(
            context,
            keys,
            "_lockstep_source_keys",
            SourceQuery.of(query.engine(), keys, null),
            suspects.expected(),
            suspects.source(),
            rules.hasUniqueKey() ? "1 = 1" : SuspectKeys.isNoDeleteMarker(query.mapping()));
    context.engine().analyze(read.relation(), rules.key());
    return KeySet.converted(context.engine(), read.relation(), keys.staged(), rules.key());
  }

  /** Returns the keys that more stored rows have than source rows. */
  private KeySet shrunkGroups(String stored, KeySet inSource) {
    MergeEngine engine = context.engine();
    String key = Sql.list(inSource.key(), engine.dialect()::quote);
    return KeySet.of(
        engine,
        "_lockstep_unmatched",
        inSource.key(),
        """
        (SELECT * FROM (
          SELECT %1$s, sum(_lockstep_side) OVER (PARTITION BY %2$s) AS _lockstep_surplus FROM (
            SELECT 1 AS _lockstep_side, %1$s FROM %3$s AS _lockstep_rows
            UNION ALL SELECT -1, %1$s FROM %4$s AS _lockstep_rows) AS _lockstep_rows) AS counted
        WHERE _lockstep_surplus > 0)"""
            .formatted(
                key,
                new Equality(engine.dialect()).partition("_lockstep_rows", inSource.key()),
                stored,
                inSource.relation()));
  }

  /** The rows are copied, because a stage may be a query rather than a table. */
  private Stage joined(Stage first, Stage second) {
    if (second.rows() == 0) {
      return first;
    }
    String table = context.engine().scratch("_lockstep_joined", query.mapping().staged());
    for (Stage part : List.of(first, second)) {
      context
          .engine()
          .change(new TableChange.Insert(table, "SELECT * FROM " + part.relation() + " AS source"));
    }
    return new Stage(table, first.rows() + second.rows());
  }
}
