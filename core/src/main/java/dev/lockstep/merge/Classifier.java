package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each incoming row, and refuses outcomes that a table's rules forbid.
 *
 * @param window a stored column that narrows a keyless comparison to recent rows, if there is one
 * @param scope conditions on the stored rows that a complete read answers for
 */
public record Classifier(
    Engine engine,
    MergeRules rules,
    Target target,
    Coverage coverage,
    @Nullable Column window,
    List<String> scope) {
  private static final String CHANGES = "_lockstep_changes";

  public Changes classify(Batch batch) {
    if (predicatesMayHideAKey(batch)) {
      return new Classifier(engine, rules.searchingEverywhere(), target, coverage, window, scope)
          .classify(batch);
    }
    boolean byKey = rules.hasUniqueKey() && storedKeysAreUnique(batch);
    String relation = byKey ? compareByKey(batch) : compareAsMultisets(batch);
    Map<Action, Long> actions = Changes.tally(engine, relation);
    Counts written = Counts.writtenBy(actions);
    long skipped =
        byKey
            ? Changes.sum(actions, Action.SKIP, Action.TIE, Action.KEEP, Action.DELETE, Action.BURY)
            : batch.markers(engine, rules);
    long unchanged = batch.rows() - written.inserted() - written.updated() - skipped;
    Counts counts =
        written
            .plus(new Counts(0, 0, unchanged, skipped + batch.outdated(), 0))
            .plus(batch.rejects());
    if (deletesAbsentRows()) {
      ShrinkGuard.objection(rules.options(), actions, byKey, () -> target.count(engine, rules))
          .ifPresent(
              objection -> {
                throw Errors.refused("%s", objection);
              });
    }
    return new Changes(relation, rules, target, actions, counts, byKey && provesKeyOfWholeTable());
  }

  /** A key that {@code incremental_predicates} do not find may be new, or stored outside them. */
  private boolean predicatesMayHideAKey(Batch batch) {
    if (!rules.options().has(Option.INCREMENTAL_PREDICATES) || !rules.hasUniqueKey()) {
      return false;
    }
    String searched = target.searched(engine.dialect(), rules, List.of());
    return engine.exists(
        batch.relation() + " AS source",
        "NOT " + new KeySet(engine, searched, rules.key()).holds("source"));
  }

  private boolean provesKeyOfWholeTable() {
    boolean searchedAll =
        !coverage.isIncrement() && !rules.options().has(Option.INCREMENTAL_PREDICATES);
    return !rules.keepsHistory() && (searchedAll || target.provesUnique(rules.key()));
  }

  private boolean deletesAbsentRows() {
    return coverage == Coverage.COMPLETE && rules.deletesAbsentRows();
  }

  /** Refuses a key that names several stored rows, unless replace is there to remove the extras. */
  private boolean storedKeysAreUnique(Batch batch) {
    if (target.provesUnique(rules.key())) {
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
    if (repeats.isPresent() && !rules.removesExtraRows()) {
      throw Errors.refused(
          "The key (%s) is not unique in the destination: %s. Choose a key that identifies one"
              + " row, or remove the extra rows with repair.",
          keys.names(), repeats.get());
    }
    return repeats.isEmpty();
  }

  private String hasIncomingKey(Batch batch) {
    return new KeySet(engine, batch.relation(), rules.key()).holds("target");
  }

  private String compareByKey(Batch batch) {
    KeyedSearch search = new KeyedSearch(engine, rules, target, CHANGES);
    String table = search.run(batch, coverage);
    if (deletesAbsentRows()) {
      search.addAbsentRows(batch, table, answeredFor(batch));
    }
    return table;
  }

  /**
   * Conditions on {@code target}, true for the stored rows that are absent unless the batch has
   * them.
   */
  private List<String> answeredFor(Batch batch) {
    return Stream.concat(scope.stream(), batch.rejects().sparing(engine, rules).stream()).toList();
  }

  private String compareAsMultisets(Batch batch) {
    Dialect dialect = engine.dialect();
    boolean appends = rules.strategy() == Strategy.APPEND;
    List<String> conditions = new ArrayList<>();
    if (rules.options().isOn(Option.REPLACE_GROUPS)) {
      conditions.add(hasIncomingKey(batch));
    } else if (!appends) {
      conditions.addAll(answeredFor(batch));
    } else if (coverage == Coverage.UNSEEN) {
      conditions.add("1 = 0");
    } else if (window != null) {
      // A stored row that equals an incoming one has its cursor, so older rows cannot matter.
      conditions.add(
          "(target.%1$s IS NULL OR target.%1$s >= (SELECT min(%1$s) FROM %2$s AS source))"
              .formatted(dialect.quote(window), batch.relation()));
    }
    MultisetComparison comparison =
        new MultisetComparison(dialect, rules, batch, target, conditions);
    boolean keepsRows = appends || batch.rejects().leaveReadIncomplete(rules);
    return engine.scratch(
        CHANGES, comparison.changedRows(keepsRows ? "NULL" : Action.ABSENT.code()));
  }
}
