package dev.lockstep.sql.sqlite;

import dev.lockstep.connector.Row;
import dev.lockstep.sql.Catalog;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The tables of a SQLite file, with their declared types; {@link SqliteTypes} settles those. */
record SqliteCatalog(SqliteEngine engine) implements Catalog {
  @Override
  public String schema() {
    return engine.file().toString();
  }

  /** A file has one schema. */
  @Override
  public Catalog inSchema(String other) {
    return this;
  }

  @Override
  public List<String> tables() {
    return engine.texts(
        """
        SELECT name FROM pragma_table_list
        WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
        ORDER BY name""");
  }

  @Override
  public String relation(String table) {
    return engine.dialect().quote(table);
  }

  @Override
  public Optional<Entry> find(String table) {
    List<Row> rows =
        engine.query(
            "SELECT name, type, pk FROM pragma_table_xinfo(%s) WHERE hidden <> 1 ORDER BY cid"
                .formatted(engine.dialect().literal(table)));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<String> key =
        rows.stream()
            .filter(row -> row.number(2) > 0)
            .sorted(Comparator.comparingLong(row -> row.number(2)))
            .map(row -> row.text(0))
            .toList();
    // A key is no proof here: 1 and '1' are two keys to SQLite, and one text to a destination.
    TableSchema schema =
        new TableSchema(
            rows.stream().map(row -> SqliteTypes.declared(row.text(0), row.text(1))).toList(),
            key,
            List.of(),
            key.isEmpty() ? Set.of() : Set.of(key.get(0)),
            0);
    return Optional.of(new Entry(relation(table), schema, true));
  }

  @Override
  public List<Column> describe(String query) {
    return engine.describe(query);
  }

  @Override
  public String identity() {
    return "sqlite " + engine.file();
  }
}
