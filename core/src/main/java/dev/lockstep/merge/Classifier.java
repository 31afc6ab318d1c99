package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each incoming row, and refuses outcomes that a table's rules forbid.
 *
 * @param window a stored column that narrows a keyless comparison to recent rows, if there is one
 */
public record Classifier(
    Engine engine, MergeRules rules, Target target, Coverage coverage, @Nullable Column window) {
  private static final String CHANGES = "_lockstep_changes";
  private static final int SMALL_TABLE = 20;

  public Changes classify(Batch batch) {
    boolean byKey = rules.hasUniqueKey() && storedKeysAreUnique(batch);
    String relation = byKey ? compareByKey(batch) : compareAsMultisets(batch);
    Map<Action, Long> actions = new EnumMap<>(Action.class);
    for (Row row :
        engine.query(
            "SELECT %1$s, count(*) FROM %2$s GROUP BY %1$s".formatted(Action.COLUMN, relation))) {
      actions.put(Action.valueOf(row.text(0)), row.number(1));
    }
    long inserted = Changes.sum(actions, Action.INSERT);
    long updated = Changes.sum(actions, Action.UPDATE, Action.FILL);
    long skipped =
        byKey
            ? Changes.sum(actions, Action.SKIP, Action.TIE, Action.KEEP, Action.DELETE, Action.BURY)
            : markers(batch);
    Counts counts =
        new Counts(
            inserted,
            updated,
            batch.rows() - inserted - updated - skipped,
            skipped + batch.outdated(),
            Changes.sum(actions, Action.DELETE, Action.ABSENT));
    Changes changes =
        new Changes(relation, rules, target, actions, counts, byKey && provesKeyOfWholeTable());
    refuseShrinking(changes, byKey);
    return changes;
  }

  private boolean provesKeyOfWholeTable() {
    boolean searchedAll =
        !coverage.isIncrement() && !rules.options().has(Option.INCREMENTAL_PREDICATES);
    return !rules.keepsHistory()
        && (searchedAll || target.schema().provesUnique(Columns.names(rules.key())));
  }

  private boolean deletesAbsentRows() {
    return coverage == Coverage.COMPLETE
        && rules.strategy().deletesAbsentRows()
        && !rules.changesOnly();
  }

  private long markers(Batch batch) {
    return rules.hasMarkers()
        ? engine.count(
            "SELECT count(*) FROM " + batch.relation() + " AS source WHERE " + MergeRules.MARKER)
        : 0;
  }

  /** Refuses a key that names several stored rows, unless replace is there to remove the extras. */
  private boolean storedKeysAreUnique(Batch batch) {
    if (target.schema().provesUnique(Columns.names(rules.key()))) {
      return true;
    }
    Dialect dialect = engine.dialect();
    List<String> conditions =
        Sql.each(rules.key(), column -> dialect.of("target", column) + " IS NOT NULL");
    if (coverage.isIncrement()) {
      conditions.add(hasIncomingKey(batch));
    }
    KeyCheck keys = new KeyCheck(engine, rules.key());
    Optional<String> repeats = keys.repeats(target.searched(dialect, rules, conditions));
    boolean mends =
        rules.strategy() == Strategy.REPLACE
            && rules.version() == null
            && !rules.options().has(Option.SCOPE);
    if (repeats.isPresent() && !mends) {
      throw Errors.refused(
          "The key (%s) is not unique in the destination: %s. Choose a key that identifies one"
              + " row, or remove the extra rows.",
          keys.names(), repeats.get());
    }
    return repeats.isEmpty();
  }

  private String hasIncomingKey(Batch batch) {
    return "EXISTS (SELECT 1 FROM %s AS source WHERE %s)"
        .formatted(
            batch.relation(),
            new Equality(engine.dialect()).sameKey("target", "source", rules.key()));
  }

  private String compareByKey(Batch batch) {
    // No index could tell that a marker had missed its row.
    KeyedSearch search =
        new KeyedSearch(
            engine, markers(batch) > 0 ? rules.searchingEverywhere() : rules, target, CHANGES);
    String table = search.run(batch, coverage);
    if (deletesAbsentRows()) {
      search.addAbsentRows(batch, table);
    }
    return table;
  }

  private String compareAsMultisets(Batch batch) {
    Dialect dialect = engine.dialect();
    boolean appends = rules.strategy() == Strategy.APPEND;
    List<String> conditions = new ArrayList<>();
    if (rules.options().isOn(Option.REPLACE_GROUPS)) {
      conditions.add(hasIncomingKey(batch));
    } else if (!appends) {
      rules.options().sql(Option.SCOPE).ifPresent(conditions::add);
    } else if (coverage == Coverage.UNSEEN) {
      conditions.add("1 = 0");
    } else if (window != null) {
      // A stored row that equals an incoming one has its cursor, so older rows cannot matter.
      conditions.add(
          "(target.%1$s IS NULL OR target.%1$s >= (SELECT min(%1$s) FROM %2$s AS source))"
              .formatted(dialect.quote(window), batch.relation()));
    }
    MultisetComparison comparison =
        new MultisetComparison(
            dialect,
            rules,
            batch,
            target,
            target.rows(dialect, rules, conditions),
            appends ? rules.owed() : List.of());
    return engine.scratch(CHANGES, comparison.changedRows(appends ? "NULL" : Action.ABSENT.code()));
  }

  private void refuseShrinking(Changes changes, boolean byKey) {
    long absent = changes.count(Action.ABSENT);
    if (absent == 0 || !deletesAbsentRows() || rules.options().isOn(Option.ALLOW_SHRINK)) {
      return;
    }
    long stored = target.count(engine, rules);
    long inserted = changes.counts().inserted();
    // Without a key an edited row looks like one delete and one insert.
    long lost = byKey ? absent : absent - inserted;
    boolean empties = stored + inserted == changes.counts().deleted();
    if (empties || (stored > SMALL_TABLE && lost * 2 > stored)) {
      throw Errors.refused(
          "The source lacks %s of the destination's %s, so none were deleted. If the source is"
              + " right, run again with allow_shrink (--allow-shrink).",
          Words.number(lost), Words.count(stored, "row"));
    }
  }
}
