package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Incoming rows that are ready to compare: no key is NULL, and a unique key occurs only once.
 *
 * @param relation the rows, in the destination's types
 * @param outdated how many rows were left out because the batch has a newer version or an exact
 *     copy of them
 * @param deletedKeys the keys that a partial read has shown the source to lack; null if it has
 *     looked for none
 */
public record Batch(
    String relation, long rows, long outdated, BadRows badRows, @Nullable KeySet deletedKeys) {
  private static final long LARGE = 500_000;

  public Batch(String relation, long rows, long outdated) {
    this(relation, rows, outdated, BadRows.NONE, null);
  }

  public Batch withDeletedKeys(@Nullable KeySet keys) {
    return new Batch(relation, rows, outdated, badRows, keys);
  }

  /** Returns a relation with the key of every stored row that the batch can change. */
  public String keys(Dialect dialect, List<Column> key) {
    return deletedKeys == null
        ? relation
        : "(SELECT %1$s FROM %2$s AS _lockstep_rows UNION ALL SELECT %1$s FROM %3$s AS _lockstep_rows)"
            .formatted(Sql.list(key, dialect::quote), relation, deletedKeys.relation());
  }

  /** Checks staged rows and keeps the newest version of each key. */
  public static Batch of(MergeEngine engine, MergeRules rules, String staged, long rows) {
    if (rules.key().isEmpty() || rows == 0) {
      return new Batch(staged, rows, 0);
    }
    KeyCheck keys = new KeyCheck(engine, rules.key());
    keys.requireNoNulls(staged);
    // Grouping this many keys would spill to disk.
    if (rows >= LARGE && keys.ascends(staged, true)) {
      return new Batch(staged, rows, 0);
    }
    Column version = rules.version();
    if (version != null && keys.describeDuplicates(staged).isPresent()) {
      String newest = newest(engine, rules, version, staged);
      Optional<String> conflicts = keys.describeDuplicates(newest);
      if (conflicts.isPresent()) {
        throw Errors.refused(
            "Rows with the same key and the same version (%s) hold different values: %s. Choose a"
                + " version column that tells them apart.",
            version.name(), conflicts.get());
      }
      long kept = engine.count("SELECT count(*) FROM " + newest);
      return new Batch(newest, kept, rows - kept);
    }
    if (version == null && rules.hasUniqueKey()) {
      keys.requireUnique(staged);
    }
    return new Batch(staged, rows, 0);
  }

  /** Counts the rows that are delete markers. */
  public long countDeleteMarkers(MergeEngine engine, MergeRules rules) {
    return rules.hasDeleteMarkers()
        ? engine.count(
            "SELECT count(*) FROM " + relation + " AS source WHERE " + MergeRules.DELETE_MARKER)
        : 0;
  }

  /**
   * Creates a scratch table with the newest version of each key. Exact copies of a row become one
   * row.
   */
  private static String newest(
      MergeEngine engine, MergeRules rules, Column version, String staged) {
    Equality equality = new Equality(engine.dialect());
    String marker = rules.hasDeleteMarkers() ? ", " + MergeRules.DELETE_MARKER : "";
    String table =
        engine.scratch(
            "_lockstep_newest",
            """
            SELECT %s FROM (
              SELECT source.*, row_number() OVER (PARTITION BY %s) AS _lockstep_copy
              FROM (
                SELECT source.*,
                  rank() OVER (PARTITION BY %s ORDER BY %s) AS _lockstep_rank
                FROM %s AS source) AS source
              WHERE _lockstep_rank = 1) AS _lockstep_rows
            WHERE _lockstep_copy = 1"""
                .formatted(
                    Sql.list(rules.columns(), engine.dialect()::quote) + marker,
                    equality.partition("source", rules.columns())
                        + marker
                        + engine.dialect().arbitraryOrder(),
                    equality.partition("source", rules.key()),
                    engine.dialect().descending(equality.ordered("source", version)),
                    staged));
    engine.analyze(table, rules.key());
    return table;
  }
}
