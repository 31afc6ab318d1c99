package dev.lockstep.merge;

import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.TableChange;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs a {@link KeyedComparison} into a scratch table, choosing the queries that read the least
 * data. Not thread-safe.
 */
final class KeyedSearch {
  private final MergeEngine engine;
  private final MergeRules rules;
  private final MergeTarget target;
  private final String name;

  /** The key ranges in which the batch was compared. */
  private List<String> slices = List.of();

  KeyedSearch(MergeEngine engine, MergeRules rules, MergeTarget target, String name) {
    this.engine = engine;
    this.rules = rules;
    this.target = target;
    this.name = name;
  }

  /** Classifies a batch, and returns the table. */
  String run(Batch batch, Coverage coverage) {
    List<Column> times = rules.changeIndicators();
    boolean columnar = engine.dialect().has(Feature.COLUMNAR);
    return columnar && coverage.isIncremental() && !times.isEmpty()
        ? compareTimeColumnsFirst(batch, times)
        : inSlices(batch);
  }

  private KeyedComparison comparison(Batch batch) {
    return new KeyedComparison(engine.dialect(), rules, batch, target);
  }

  /**
   * Compares the time and version columns first, and all columns only for the remaining rows. In an
   * incremental read, most changed rows differ in one of those columns.
   */
  private String compareTimeColumnsFirst(Batch batch, List<Column> times) {
    String table = engine.scratch(name, comparison(batch).rowsDifferingIn(times));
    Batch rest = without(batch, table);
    if (rest.rows() > 0) {
      engine.change(new TableChange.Insert(table, comparison(rest).changedRows("1 = 1")));
    }
    return table;
  }

  private String inSlices(Batch batch) {
    slices = new KeySlices(engine, rules.key().get(0)).of(batch, target.relation());
    String table = engine.scratch(name, comparison(batch).changedRows(slices.get(0)));
    for (String slice : slices.subList(1, slices.size())) {
      engine.change(new TableChange.Insert(table, comparison(batch).changedRows(slice)));
    }
    return table;
  }

  /**
   * Adds the stored rows that meet the conditions and are not in the batch, with the action ABSENT.
   */
  void addAbsentRows(Batch batch, String classified, List<String> conditions) {
    if (conditions.isEmpty() && matchesEveryStoredRow(batch, classified, "1 = 1")) {
      return;
    }
    if (slices.size() < 2) {
      insertAbsentRows(batch, classified, conditions);
      return;
    }
    List<String> all = new ArrayList<>(slices);
    // NULL keeps a stored row out of every slice.
    all.add(engine.dialect().quote(rules.key().get(0)) + " IS NULL");
    for (String slice : all) {
      String rows = "(SELECT * FROM %s AS source WHERE %s)".formatted(batch.relation(), slice);
      Batch part = new Batch(rows, engine.count("SELECT count(*) FROM " + rows + " AS source"), 0);
      if (!conditions.isEmpty() || !matchesEveryStoredRow(part, classified, slice)) {
        insertAbsentRows(
            part, classified, Stream.concat(conditions.stream(), Stream.of(slice)).toList());
      }
    }
  }

  private void insertAbsentRows(Batch batch, String classified, List<String> conditions) {
    List<String> columns = new ArrayList<>(List.of(Action.COLUMN));
    columns.addAll(target.addressColumns());
    columns.addAll(Sql.each(rules.key(), engine.dialect()::quote));
    engine.change(
        new TableChange.Insert(classified, columns, comparison(batch).absentRows(conditions)));
  }

  private Batch without(Batch batch, String classified) {
    String rest =
        engine.scratch(
            "_lockstep_rest",
            "SELECT * FROM %s AS source WHERE NOT EXISTS (SELECT 1 FROM %s AS target WHERE %s)"
                .formatted(
                    batch.relation(),
                    classified,
                    new Equality(engine.dialect()).sameKey("target", "source", rules.key())));
    return new Batch(rest, engine.count("SELECT count(*) FROM " + rest), 0);
  }

  /**
   * Keys are unique on both sides, so comparing counts gives the answer and is cheaper than a
   * second join.
   */
  private boolean matchesEveryStoredRow(Batch batch, String classified, String slice) {
    String unmatched =
        "SELECT count(*) FROM %s WHERE %s IS NULL AND %s"
            .formatted(classified, MergeTarget.addressColumn(0), slice);
    String stored = target.rows(engine.dialect(), rules, List.of(slice));
    Row counts =
        engine.scalars(List.of(unmatched, "SELECT count(*) FROM " + stored + " AS target"));
    return batch.rows() - counts.number(0) == counts.number(1);
  }
}
