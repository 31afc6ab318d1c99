package dev.lockstep.sql;

import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Tombstones;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Stores the version at which each key was deleted, so that an older change cannot bring the row
 * back. {@link Tombstones} defines the columns.
 */
record TombstoneTable(WritableCatalog catalog, String name) {
  Optional<String> relation() {
    return catalog.exists(name) ? Optional.of(catalog.relation(name)) : Optional.empty();
  }

  private static List<String> keyColumns(ClassifiedRows changes) {
    return IntStream.range(0, changes.rules().key().size())
        .mapToObj(Tombstones::keyColumn)
        .toList();
  }

  private static List<String> columns(ClassifiedRows changes) {
    return Stream.concat(keyColumns(changes).stream(), Stream.of(Tombstones.VERSION)).toList();
  }

  /**
   * Creates the table or adds missing columns, for databases where DDL is not transactional. There
   * the table is emptied instead of dropped, so it may date from a key with fewer columns.
   */
  void ensureColumns(ClassifiedRows changes) {
    if (!Tombstones.areTouchedBy(changes)) {
      return;
    }
    JdbcEngine engine = catalog.engine();
    List<Column> needed =
        columns(changes).stream()
            .map(column -> new Column(column, engine.dialect().type(Kind.TEXT)))
            .toList();
    Optional<Catalog.Entry> found = catalog.find(name);
    if (found.isEmpty()) {
      catalog.createHidden(name, needed);
      return;
    }
    for (Column column : Columns.without(needed, Columns.names(found.get().schema().columns()))) {
      catalog.addColumn(name, column);
    }
  }

  /**
   * Records the keys that delete markers removed, and forgets the keys that were inserted again.
   */
  void update(ClassifiedRows changes) {
    if (!Tombstones.areTouchedBy(changes)) {
      return;
    }
    JdbcEngine engine = catalog.engine();
    Dialect dialect = engine.dialect();
    String table = catalog.relation(name);
    List<String> parts = keyColumns(changes);
    if (changes.target().tombstones() != null) {
      engine.execute(
          catalog.deleteSql(
              table,
              "_lockstep_buried",
              parts,
              Tombstones.supersedingRows(dialect, changes),
              Tombstones.isSuperseded(dialect, changes)));
    } else if (catalog.engine().capabilities().hasTransactionalDdl()) {
      engine.execute(
          "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
              .formatted(
                  table,
                  Sql.list(columns(changes), column -> column + " text"),
                  String.join(", ", parts)));
    }
    engine.execute(
        "INSERT INTO %s (%s) %s"
            .formatted(
                table, String.join(", ", columns(changes)), Tombstones.added(dialect, changes)));
  }

  void drop() {
    catalog.dropIfExists(name);
  }
}
