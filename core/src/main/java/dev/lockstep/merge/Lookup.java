package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.function.Function;

/**
 * Rows that a join finds by their key. An engine that joins only through indexes gets a copy with
 * one, since it would otherwise read all of them for every row of the other side.
 *
 * @param alias the name by which the join knows them
 */
record Lookup(Dialect dialect, String rows, String alias, List<Column> key) {
  /** The rows as they stand after FROM, with at least these columns. */
  String relation(List<Column> columns) {
    return with(Sql.each(columns, dialect::quote));
  }

  /** The same, with all their columns. */
  String whole() {
    return with(List.of(alias + ".*"));
  }

  private String with(List<String> columns) {
    if (dialect.joinsByHash()) {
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

  /** True where one of them has the key of another aliased row. */
  String finds(String other) {
    return dialect.joinsByHash()
        ? new Equality(dialect).sameKey(other, alias, key)
        : findsInCopy(column -> dialect.of(other, column));
  }

  /** The same for any values, in an engine that does not join by hash. */
  String findsInCopy(Function<Column, String> value) {
    Equality equality = new Equality(dialect);
    return Sql.all(
        Sql.each(
            key,
            column ->
                alias + "." + part(column) + " = " + equality.brief(value.apply(column), column)));
  }

  /** True where there is one with the key of another aliased row. */
  String exists(String other) {
    return "EXISTS (SELECT 1 FROM %s AS %s WHERE %s)"
        .formatted(relation(List.of()), alias, finds(other));
  }

  private String part(Column column) {
    return "_lockstep_part" + key.indexOf(column);
  }
}
