package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.convert.BadValueFinder;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * A set of keys, held in the destination's engine and types.
 *
 * @param relation has at least the key's columns, and may hold a key more than once
 */
public record KeySet(MergeEngine engine, String relation, List<Column> key) {
  /** Copies the keys of some rows to a scratch table. */
  public static KeySet of(MergeEngine engine, String name, List<Column> key, String rows) {
    String table =
        engine.scratch(
            name,
            "SELECT %s FROM %s AS _lockstep_rows"
                .formatted(Sql.list(key, engine.dialect()::quote), rows));
    engine.analyze(table, key);
    return new KeySet(engine, table, key);
  }

  /** Returns staged keys in the types of a key. One that those types cannot hold becomes NULL. */
  public static KeySet converted(
      MergeEngine engine, String stage, List<Column> staged, List<Column> key) {
    String values =
        Sql.list(
            key,
            part ->
                fitted(engine, Columns.get(staged, part.name()), part.type(), stage)
                    + " AS "
                    + engine.dialect().quote(part));
    return new KeySet(engine, "(SELECT " + values + " FROM " + stage + " AS source)", key);
  }

  /** Copies the keys that the other set lacks to a scratch table. */
  public KeySet without(KeySet others, String name) {
    return of(
        engine,
        name,
        key,
        "(SELECT * FROM %s AS target WHERE NOT %s)"
            .formatted(relation, others.containsKeyOf("target")));
  }

  public boolean isEmpty() {
    return !engine.exists(relation + " AS wanted", "1 = 1");
  }

  /** Returns an SQL condition that is true if the row with this alias has one of the keys. */
  public String containsKeyOf(String alias) {
    return new KeyedRelation(engine.dialect(), relation, "wanted", key).exists(alias);
  }

  /** Returns the distinct values of one key column, as text. */
  public List<String> values(Column part, int limit) {
    Dialect dialect = engine.dialect();
    String text = dialect.bytewise(dialect.asText(dialect.quote(part), part.type()));
    // Redshift's DISTINCT would drop a value that differs from another only in spaces at its end.
    String exact = dialect.exactText(text);
    return Sql.each(
        engine.query(
            "SELECT DISTINCT %s FROM %s AS _lockstep_rows WHERE %s IS NOT NULL LIMIT %s"
                .formatted(
                    exact.equals(text) ? text : text + ", " + exact,
                    relation,
                    dialect.quote(part),
                    limit)),
        row -> row.text(0));
  }

  /** A query for the staged rows that have one of the keys, still in their staged types. */
  public String select(String stage, List<Column> staged) {
    Dialect dialect = engine.dialect();
    List<Column> fitted = new ArrayList<>();
    StringJoiner own = new StringJoiner(", ");
    StringJoiner converted = new StringJoiner(", ");
    for (Column part : key) {
      Column alias = new Column("_lockstep_key" + fitted.size(), part.type(), part.traits());
      fitted.add(alias);
      own.add(dialect.quote(part) + " AS " + alias.name());
      converted.add(
          fitted(engine, Columns.get(staged, part.name()), part.type(), stage)
              + " AS "
              + alias.name());
    }
    KeySet renamed =
        new KeySet(engine, "(SELECT " + own + " FROM " + relation + " AS _lockstep_rows)", fitted);
    return "SELECT %s FROM (SELECT source.*, %s FROM %s AS source) AS source WHERE %s"
        .formatted(
            Sql.list(staged, column -> dialect.of("source", column)),
            converted,
            stage,
            renamed.containsKeyOf("source"));
  }

  /**
   * Converts a staged key column. A value that the type cannot hold becomes NULL, because no stored
   * key can match it.
   */
  private static String fitted(MergeEngine engine, Column staged, ColumnType type, String stage) {
    BadValueFinder badValues = new BadValueFinder(engine, List.of(), stage, staged);
    return badValues.example(type).isEmpty()
        ? badValues.converted(type)
        : "CASE WHEN "
            + badValues.condition(type)
            + " THEN NULL ELSE "
            + badValues.converted(type)
            + " END";
  }
}
