package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;

/**
 * Classifies rows that have no unique key. Equal rows are numbered on each side, and the n-th
 * incoming copy is paired with the n-th stored copy. An unpaired incoming row is new, and an
 * unpaired stored row is absent.
 *
 * @param conditions conditions on {@code target} that select the stored rows to compare with
 */
record MultisetComparison(
    Dialect dialect, MergeRules rules, Batch batch, MergeTarget target, List<String> conditions) {

  /**
   * Returns a query for every unpaired row, and for every pair that needs a backfill.
   *
   * @param unpairedAction the action for an unpaired stored row, as SQL; NULL leaves the row alone
   */
  String changedRows(String unpairedAction) {
    List<String> address = target.addressColumns();
    String columns = Sql.list(rules.columns(), dialect::quote);
    String rows =
        """
        (SELECT 0 AS _lockstep_side, %s, %s FROM %s AS _lockstep_rows
        UNION ALL
        SELECT 1, %s, %s FROM %s AS _lockstep_rows WHERE %s)"""
            .formatted(
                String.join(", ", address),
                Sql.list(rules.columns(), this::storedValue),
                target.rows(dialect, rules, conditions),
                Sql.list(address, part -> "NULL"),
                columns,
                batch.relation(),
                rules.hasDeleteMarkers() ? "NOT " + MergeRules.DELETE_MARKER : "1 = 1");
    // Under append, old rows have no values in the new columns yet. Pair the rows without those
    // columns, and then backfill them.
    List<Column> ignored = rules.strategy() == Strategy.APPEND ? rules.toBackfill() : List.of();
    return """
        SELECT * FROM (
          SELECT
            CASE
              WHEN count(*) OVER %s = 1 THEN
                CASE WHEN _lockstep_side = 0 THEN %s ELSE %s END
              WHEN _lockstep_side = 1 AND %s THEN %s
            END AS %s, %s, %s
          %s) AS classified
        WHERE %s IS NOT NULL"""
        .formatted(
            pair(ignored),
            unpairedAction,
            Action.INSERT.code(),
            Sql.any(Sql.each(ignored, column -> dialect.quote(column) + " IS NOT NULL")),
            Action.BACKFILL.code(),
            Action.COLUMN,
            Sql.list(
                address, part -> "first_value(" + part + ") OVER " + pair(ignored) + " AS " + part),
            columns,
            numbered(ignored.isEmpty() ? rows : withoutEqualPairs(rows), ignored),
            Action.COLUMN);
  }

  /**
   * Removes the pairs that are equal in all columns, so that a row which an earlier run has
   * backfilled is not paired with another incoming row.
   */
  private String withoutEqualPairs(String rows) {
    String columns =
        "_lockstep_side, %s, %s"
            .formatted(
                String.join(", ", target.addressColumns()),
                Sql.list(rules.columns(), dialect::quote));
    return """
        (SELECT %1$s FROM (SELECT %1$s, count(*) OVER %2$s AS _lockstep_sides %3$s) AS _lockstep_rows
        WHERE _lockstep_sides = 1)"""
        .formatted(columns, pair(List.of()), numbered(rows, List.of()));
  }

  /**
   * Returns a FROM clause that numbers the copies of each row, with some columns ignored. They are
   * numbered in the order of those columns, so that the most similar rows are paired.
   */
  private String numbered(String rows, List<Column> ignored) {
    Equality equality = new Equality(dialect);
    List<String> order =
        Sql.each(
            ignored,
            column -> dialect.descending(equality.partition("_lockstep_rows", List.of(column))));
    order.addAll(target.addressColumns());
    return """
        FROM (
            SELECT _lockstep_rows.*,
              row_number() OVER (PARTITION BY %s_lockstep_side ORDER BY %s) AS _lockstep_copy
            FROM %s AS _lockstep_rows) AS _lockstep_rows"""
        .formatted(same(ignored), String.join(", ", order), rows);
  }

  /**
   * Returns the window of the {@link #numbered} rows that are paired. Not every engine can name
   * one.
   */
  private String pair(List<Column> ignored) {
    return "(PARTITION BY %s_lockstep_copy ORDER BY _lockstep_side ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
        .formatted(same(ignored));
  }

  private String same(List<Column> ignored) {
    List<Column> compared = Columns.without(rules.stored(), Columns.names(ignored));
    return compared.isEmpty()
        ? ""
        : new Equality(dialect).partition("_lockstep_rows", compared) + ", ";
  }

  /** Selects a stored column in a form that a UNION with the incoming values does not alter. */
  private String storedValue(Column column) {
    String name = dialect.quote(column);
    String value =
        column.name().equals(MergeRules.PENDING) ? "NULL" : dialect.canonical(name, column.type());
    return value.equals(name) ? name : value + " AS " + name;
  }
}
