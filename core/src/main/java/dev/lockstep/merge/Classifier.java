package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.state.Counts;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each incoming row an {@link Action}, and throws if the result would break the table's
 * rules.
 *
 * @param cursorColumn the cursor column, if it can limit a comparison without a key to recent
 *     stored rows
 * @param scope conditions that select the stored rows which a complete read covers
 */
public record Classifier(
    MergeEngine engine,
    MergeRules rules,
    MergeTarget target,
    Coverage coverage,
    @Nullable Column cursorColumn,
    List<String> scope) {
  private static final String CHANGES = "_lockstep_changes";

  public ClassifiedRows classify(Batch batch) {
    return classify(batch, () -> target.count(engine, rules));
  }

  /**
   * Classifies a batch against a target that may be only a part of the table.
   *
   * @param storedRows counts the rows of the whole table, for the limit on shrinking
   */
  public ClassifiedRows classify(Batch batch, LongSupplier storedRows) {
    if (predicatesMayHideAKey(batch)) {
      return new Classifier(
              engine, rules.withoutIncrementalPredicates(), target, coverage, cursorColumn, scope)
          .classify(batch, storedRows);
    }
    Optional<NarrowSearch> narrow =
        coverage.isIncremental()
            ? NarrowSearch.start(engine, rules, target, batch, cursorColumn)
            : Optional.empty();
    boolean byKey =
        rules.hasUniqueKey()
            && storedKeysAreUnique(batch, narrow.map(NarrowSearch::copy).orElse(target));
    MergeTarget addressed = byKey ? narrow.map(NarrowSearch::table).orElse(target) : target;
    String relation = byKey ? compareByKey(batch, addressed, narrow) : compareAsMultisets(batch);
    Map<Action, Long> actions = ClassifiedRows.tally(engine, relation);
    Counts written = ClassifiedRows.countWrites(actions);
    long skipped =
        byKey
            ? ClassifiedRows.sum(
                actions,
                Action.SKIP,
                Action.SAME_VERSION,
                Action.KEEP,
                Action.DELETE,
                Action.TOMBSTONE)
            : batch.countDeleteMarkers(engine, rules);
    long unchanged = batch.rows() - written.inserted() - written.updated() - skipped;
    Counts counts =
        written
            .plus(new Counts(0, 0, unchanged, skipped + batch.outdated(), 0))
            .plus(batch.badRows().counts());
    if (deletesAbsentRows() || batch.deletedKeys() != null) {
      ShrinkGuard.violation(rules.options(), actions, byKey, storedRows)
          .ifPresent(
              violation -> {
                throw Errors.refused("%s", violation);
              });
    }
    return new ReturningRows(
            engine,
            new ClassifiedRows(
                relation,
                rules,
                addressed,
                actions,
                counts,
                byKey && provesKeyOfWholeTable(),
                batch.relation()))
        .asUpdates();
  }

  /**
   * True if some incoming key is not found within {@code incremental_predicates}. It may be new or
   * stored outside the predicates, so the whole table must be searched.
   */
  private boolean predicatesMayHideAKey(Batch batch) {
    if (!rules.options().has(Option.INCREMENTAL_PREDICATES) || !rules.hasUniqueKey()) {
      return false;
    }
    String searched = target.searched(engine.dialect(), rules, List.of());
    return engine.exists(
        batch.relation() + " AS source",
        "NOT " + new KeySet(engine, searched, rules.key()).containsKeyOf("source"));
  }

  private boolean provesKeyOfWholeTable() {
    boolean searchedAll =
        !coverage.isIncremental()
            && !rules.audit().deletesSoftly()
            && !rules.options().has(Option.INCREMENTAL_PREDICATES);
    return !rules.keepsHistory() && (searchedAll || target.provesUnique(rules.key()));
  }

  private boolean deletesAbsentRows() {
    return coverage == Coverage.COMPLETE && rules.deletesAbsentRows();
  }

  /**
   * True if no key occurs twice among the stored rows that matter to the batch. A duplicate key is
   * an error, unless the {@code replace} strategy will remove the extra rows.
   */
  private boolean storedKeysAreUnique(Batch batch, MergeTarget stored) {
    if (target.provesUnique(rules.key())) {
      return true;
    }
    Dialect dialect = engine.dialect();
    List<String> conditions =
        Sql.each(rules.key(), column -> dialect.of("target", column) + " IS NOT NULL");
    if (coverage.isIncremental()) {
      conditions.add(hasIncomingKey(batch));
    }
    KeyCheck keys = new KeyCheck(engine, rules.key());
    Optional<String> repeats = keys.describeDuplicates(stored.searched(dialect, rules, conditions));
    if (repeats.isPresent() && !rules.removesExtraRows()) {
      throw Errors.refused(
          "The key (%s) is not unique in the destination: %s. Choose a key that identifies one"
              + " row, or remove the extra rows with repair.",
          keys.names(), repeats.get());
    }
    return repeats.isEmpty();
  }

  private String hasIncomingKey(Batch batch) {
    return new KeySet(engine, batch.keys(engine.dialect(), rules.key()), rules.key())
        .containsKeyOf("target");
  }

  private String compareByKey(Batch batch, MergeTarget stored, Optional<NarrowSearch> narrow) {
    KeyedSearch search = new KeyedSearch(engine, rules, stored, CHANGES);
    String table =
        narrow
            .map(found -> engine.scratch(CHANGES, found.changedRows(engine.dialect(), batch)))
            .orElseGet(() -> search.run(batch, coverage));
    KeySet deleted = batch.deletedKeys();
    if (deletesAbsentRows()) {
      search.addAbsentRows(batch, table, coveredRowConditions(batch));
    } else if (deleted != null) {
      search.addAbsentRows(batch, table, List.of(deleted.containsKeyOf("target")));
    }
    return table;
  }

  /**
   * Returns conditions on {@code target} that select the stored rows which count as deleted from
   * the source if the batch does not have them.
   */
  private List<String> coveredRowConditions(Batch batch) {
    return Stream.concat(
            scope.stream(), batch.badRows().excludeRejectedKeys(engine, rules).stream())
        .toList();
  }

  private String compareAsMultisets(Batch batch) {
    Dialect dialect = engine.dialect();
    boolean appends = rules.strategy() == Strategy.APPEND;
    List<String> conditions = new ArrayList<>();
    boolean onlyItsKeys =
        rules.options().isOn(Option.REPLACE_GROUPS) || (!appends && rules.hasUniqueKey());
    if (onlyItsKeys && !deletesAbsentRows()) {
      conditions.add(hasIncomingKey(batch));
    } else if (!appends) {
      conditions.addAll(coveredRowConditions(batch));
    } else if (coverage == Coverage.NEW_FILES) {
      conditions.add("1 = 0");
    } else if (cursorColumn != null) {
      // A stored row that equals an incoming row has the same cursor value, so rows older than the
      // whole batch need no comparison.
      conditions.add(
          "(target.%1$s IS NULL OR target.%1$s >= (SELECT min(%1$s) FROM %2$s AS _lockstep_rows))"
              .formatted(dialect.quote(cursorColumn), batch.relation()));
    }
    MultisetComparison comparison =
        new MultisetComparison(dialect, rules, batch, target, conditions);
    boolean keepsRows = appends || batch.badRows().makeReadIncomplete(rules);
    return engine.scratch(
        CHANGES, comparison.changedRows(keepsRows ? "NULL" : Action.ABSENT.code()));
  }
}
