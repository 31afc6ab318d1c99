package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.TableChange;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Compares source rows with a table for a check. It follows the same merge rules as {@link
 * Classifier}, but reports a duplicate stored key as a difference instead of throwing.
 *
 * @param rules the rules, whose columns include {@link MergeRules#PENDING}
 * @param name the name of the scratch table that receives the differences
 */
public record DifferenceSearch(
    MergeEngine engine, MergeRules rules, MergeTarget target, String name) {
  /**
   * The stored rows that a search includes, as conditions on {@code target}.
   *
   * @param examined the rows that are reported if their key is duplicated or NULL
   * @param covered those of the examined rows for which the batch holds every source row, so that a
   *     row missing from the batch is missing from the source
   */
  public record Scope(List<String> examined, List<String> covered) {}

  public Differences run(Batch batch, Scope reach) {
    String table = rules.hasUniqueKey() ? byKey(batch, reach) : asMultisets(batch, reach);
    if (!rules.key().isEmpty() && !rules.changesOnly() && !Columns.areNeverNull(rules.key())) {
      List<String> nullKeyConditions = new ArrayList<>(reach.examined);
      nullKeyConditions.add(new KeyCheck(engine, rules.key()).anyNull("target"));
      add(
          table,
          Action.ABSENT,
          target.rows(engine.dialect(), rules, nullKeyConditions),
          rules.identifyingColumns());
    }
    String marker =
        rules.hasDeleteMarkers() && rules.hasUniqueKey()
            ? marked(batch).containsKeyOf("source")
            : "(1 = 0)";
    // A delete marker for a row that is not stored is not a difference.
    engine.change(
        new TableChange.Delete(table, MergeTarget.addressColumn(0) + " IS NULL AND " + marker));
    long skipped =
        engine.count(
            "SELECT count(*) FROM %s AS source WHERE %s AND NOT %s"
                .formatted(table, Differences.SKIPPED, marker));
    engine.change(new TableChange.Update(table, MergeRules.PENDING, "false", Differences.SKIPPED));
    return new Differences(engine, table, rules, target, skipped, batch.relation());
  }

  private KeySet marked(Batch batch) {
    return new KeySet(
        engine,
        "(SELECT * FROM %s AS source WHERE %s)"
            .formatted(batch.relation(), MergeRules.DELETE_MARKER),
        rules.key());
  }

  private String byKey(Batch batch, Scope reach) {
    Optional<String> extras = extraRows(batch, reach);
    MergeTarget single = extras.map(rows -> target.without(engine.dialect(), rows)).orElse(target);
    KeyedSearch search = new KeyedSearch(engine, rules, single, name);
    String table =
        search.run(batch, rules.changesOnly() ? Coverage.OVERLAPPING : Coverage.COMPLETE);
    if (!rules.changesOnly()) {
      List<String> covered = new ArrayList<>(reach.covered);
      if (!Columns.areNeverNull(rules.key())) {
        covered.add("NOT " + new KeyCheck(engine, rules.key()).anyNull("target"));
      }
      search.addAbsentRows(batch, table, covered);
    }
    extras.ifPresent(rows -> add(table, Action.DUPLICATE, rows, rules.key()));
    return table;
  }

  private void add(String table, Action action, String rows, List<Column> values) {
    List<String> columns = new ArrayList<>(target.addressColumns());
    columns.addAll(Sql.each(values, engine.dialect()::quote));
    String query =
        "SELECT %s, %s FROM %s AS _lockstep_rows"
            .formatted(action.code(), String.join(", ", columns), rows);
    columns.add(0, Action.COLUMN);
    engine.change(new TableChange.Insert(table, columns, query));
  }

  /**
   * Finds the duplicates: all but one stored row of each repeated key. The row that stays is one
   * that equals the source row, or else the newest. If the source does not have the key, all its
   * rows are reported as orphans instead.
   */
  private Optional<String> extraRows(Batch batch, Scope reach) {
    Dialect dialect = engine.dialect();
    KeyCheck keys = new KeyCheck(engine, rules.key());
    String stored = target.rows(dialect, rules, List.of("NOT " + keys.anyNull("target")));
    if (target.provesUnique(rules.key()) || keys.describeDuplicates(stored).isEmpty()) {
      return Optional.empty();
    }
    Equality equality = new Equality(dialect);
    Column version = rules.version();
    String address = Sql.list(target.addressColumns(), part -> "target." + part);
    String unread = dialect.of("source", rules.key().get(0)) + " IS NULL";
    KeySet examined =
        KeySet.of(
            engine, "_lockstep_examined", rules.key(), target.rows(dialect, rules, reach.examined));
    KeyedRelation incoming = new KeyedRelation(dialect, batch.relation(), "source", rules.key());
    String extras =
        engine.scratch(
            name + "_extra",
            """
        SELECT * FROM (
          SELECT %s, %s, %s AS _lockstep_unread,
            row_number() OVER (PARTITION BY %s ORDER BY CASE WHEN %s THEN 1 ELSE 0 END, %s%s) AS _lockstep_copy
          FROM %s AS target LEFT JOIN %s AS source ON %s
          WHERE %s
        ) AS numbered WHERE _lockstep_copy > 1"""
                .formatted(
                    address,
                    Sql.list(rules.key(), part -> dialect.of("target", part)),
                    unread,
                    equality.partition("target", rules.key()),
                    equality.differ("source", "target", rules.updated()),
                    version == null
                        ? ""
                        : dialect.descending(equality.ordered("target", version)) + ", ",
                    address,
                    stored,
                    incoming.relation(rules.columns()),
                    incoming.matchesKeyOf("target"),
                    examined.containsKeyOf("target")));
    if (!rules.changesOnly()) {
      engine.change(
          new TableChange.Delete(
              extras,
              "_lockstep_unread AND EXISTS (SELECT 1 FROM %s AS target WHERE %s)"
                  .formatted(
                      target.byAddress(dialect, rules, reach.covered, List.of()),
                      target.sameAddress())));
    }
    return Optional.of(extras);
  }

  /**
   * Compares rows that have no unique key. With a group key, all stored rows of a group are
   * compared, even those outside the covered range.
   */
  private String asMultisets(Batch batch, Scope reach) {
    Dialect dialect = engine.dialect();
    List<String> conditions = reach.covered;
    if (!rules.key().isEmpty()) {
      String key = Sql.list(rules.key(), dialect::quote);
      String covered =
          target.rows(dialect, rules, rules.changesOnly() ? List.of("1 = 0") : reach.covered);
      String both =
          "(SELECT %1$s FROM %2$s AS _lockstep_rows UNION ALL SELECT %1$s FROM %3$s AS _lockstep_rows)"
              .formatted(key, batch.relation(), covered);
      conditions =
          List.of(KeySet.of(engine, "_lockstep_groups", rules.key(), both).containsKeyOf("target"));
    }
    MultisetComparison comparison =
        new MultisetComparison(dialect, rules, batch, target, conditions);
    String table =
        engine.scratch(
            name,
            comparison.changedRows(
                (rules.changesOnly() && rules.key().isEmpty())
                        || batch.badRows().makeReadIncomplete(rules)
                    ? "NULL"
                    : Action.ABSENT.code()));
    if (!rules.key().isEmpty()) {
      // If the next sync reads one row of a group, it replaces the whole group, so all the group's
      // differences are pending.
      String read =
          "(SELECT * FROM %s AS source WHERE %s)".formatted(batch.relation(), MergeRules.PENDING);
      engine.change(
          new TableChange.Update(
              table,
              MergeRules.PENDING,
              "true",
              new KeySet(engine, read, rules.key()).containsKeyOf("target")));
    }
    return table;
  }
}
