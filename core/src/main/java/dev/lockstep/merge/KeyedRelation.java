package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeSyntax;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.function.Function;

/**
 * Rows that a join looks up by key. For an engine without hash joins they are copied and indexed,
 * because it would otherwise scan all of them for every row of the other side.
 *
 * @param alias the alias of these rows in the join
 */
public record KeyedRelation(Dialect dialect, String rows, String alias, List<Column> key) {
  /** Returns the rows as a relation for a FROM clause, with at least these columns. */
  String relation(List<Column> columns) {
    return with(Sql.each(columns, dialect::quote));
  }

  /** Like {@link #relation}, with all columns. */
  public String whole() {
    return with(List.of(alias + ".*"));
  }

  private String with(List<String> columns) {
    if (dialect.has(Feature.HASH_JOIN)) {
      return rows;
    }
    Equality equality = new Equality(dialect);
    List<String> list =
        Sql.each(
            key,
            column -> equality.brief(dialect.of(alias, column), column) + " AS " + part(column));
    list.addAll(columns);
    return dialect.indexed(
        "SELECT %s FROM %s AS %s".formatted(String.join(", ", list), rows, alias));
  }

  /** Returns a join condition that matches these rows by key to the rows with another alias. */
  public String matchesKeyOf(String other) {
    return dialect.has(Feature.HASH_JOIN)
        ? new Equality(dialect).sameKey(other, alias, key)
        : matchesInIndexedCopy(column -> dialect.of(other, column));
  }

  /**
   * Like {@link #matchesKeyOf}, but matches any expressions. Only for an engine without hash joins.
   */
  String matchesInIndexedCopy(Function<Column, String> value) {
    Equality equality = new Equality(dialect);
    return Sql.all(
        Sql.each(
            key,
            column ->
                alias + "." + part(column) + " = " + equality.brief(value.apply(column), column)));
  }

  /**
   * Returns a condition that is true if one of these rows has the key of the row with another
   * alias.
   */
  String exists(String other) {
    Equality equality = new Equality(dialect);
    return dialect
        .isIn(
            Sql.each(key, column -> equality.exact(other, column)),
            "SELECT %s FROM %s AS %s"
                .formatted(
                    Sql.list(key, column -> equality.exact(alias, column) + " AS " + part(column)),
                    rows,
                    alias))
        .orElseGet(
            () ->
                "EXISTS (SELECT 1 FROM %s AS %s WHERE %s)"
                    .formatted(relation(List.of()), alias, matchesKeyOf(other)));
  }

  private String part(Column column) {
    return MergeSyntax.keyPart(key.indexOf(column));
  }
}
