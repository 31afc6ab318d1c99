package dev.lockstep.sql.sqlite;

import dev.lockstep.sql.Constraints;
import dev.lockstep.text.UserSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The constraints of a SQLite table. */
record SqliteConstraints(SqliteEngine engine, String table) implements Constraints {
  private String name() {
    return engine.dialect().literal(table);
  }

  /**
   * Also parses each CREATE INDEX text, the only place that shows expressions and predicates. The
   * primary key is listed separately, because a rowid key has no index.
   */
  @Override
  public List<List<String>> uniqueIndexes() {
    List<List<String>> indexes = new ArrayList<>(List.of(primaryKey()));
    for (String index :
        engine.texts(
            "SELECT name FROM pragma_index_list(%s) WHERE [unique] AND origin <> 'pk'"
                .formatted(name()))) {
      String literal = engine.dialect().literal(index);
      List<String> names =
          new ArrayList<>(
              engine.texts(
                  "SELECT name FROM pragma_index_info(%s) WHERE name IS NOT NULL ORDER BY seqno"
                      .formatted(literal)));
      engine
          .texts(
              "SELECT substr(sql, instr(sql, '(')) FROM main.sqlite_schema WHERE name = %s AND sql IS NOT NULL"
                  .formatted(literal))
          .forEach(definition -> names.addAll(UserSql.names(definition)));
      indexes.add(names);
    }
    return indexes;
  }

  private List<String> primaryKey() {
    return engine.texts(
        "SELECT name FROM pragma_table_info(%s) WHERE pk ORDER BY pk".formatted(name()));
  }

  /** A foreign key that names no column refers to the primary key. */
  @Override
  public Set<String> referencedColumns() {
    return Set.copyOf(
        engine.texts(
            """
            SELECT own.name FROM pragma_table_info(%s) AS own, %s
              AND coalesce(own.name = reference.[to] COLLATE NOCASE, own.pk)"""
                .formatted(name(), references())));
  }

  /**
   * A NO ACTION foreign key does not prevent this, because its check is deferred until the commit.
   */
  @Override
  public boolean allowReinserting(List<String> updated) {
    return !engine.exists(
            "main.sqlite_schema", "type = 'trigger' AND tbl_name = " + name() + " COLLATE NOCASE")
        && engine.count(
                "SELECT count(*) FROM %s AND (on_delete <> 'NO ACTION' OR on_update <> 'NO ACTION')"
                    .formatted(references()))
            == 0;
  }

  /** The foreign keys that refer to the table, as a FROM list and a WHERE clause. */
  private String references() {
    return """
        main.sqlite_schema AS child, pragma_foreign_key_list(child.name) AS reference
        WHERE child.type = 'table' AND reference.[table] = %s COLLATE NOCASE"""
        .formatted(name());
  }
}
