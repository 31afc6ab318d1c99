package dev.lockstep.sql;

import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Tombstones;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Keeps the versions of a table's deleted keys, laid out as {@link Tombstones} says. */
record TombstoneTable(WritableCatalog catalog, String name) {
  Optional<String> relation() {
    return catalog.exists(name) ? Optional.of(catalog.relation(name)) : Optional.empty();
  }

  /** Remembers the keys that markers deleted, and forgets those that came back. */
  void update(Changes changes) {
    if (!Tombstones.areTouchedBy(changes)) {
      return;
    }
    Engine engine = catalog.engine();
    String table = catalog.relation(name);
    if (changes.target().tombstones() != null) {
      engine.execute(
          "DELETE FROM %s AS buried USING %s AS source WHERE %s"
              .formatted(
                  table, changes.relation(), Tombstones.isOutdated(engine.dialect(), changes)));
    } else {
      List<String> parts =
          IntStream.range(0, changes.rules().key().size()).mapToObj(Tombstones::keyColumn).toList();
      engine.execute(
          "CREATE TABLE %s (%s, %s text, PRIMARY KEY (%s))"
              .formatted(
                  table,
                  Sql.list(parts, part -> part + " text"),
                  Tombstones.VERSION,
                  String.join(", ", parts)));
    }
    engine.execute("INSERT INTO " + table + " " + Tombstones.added(engine.dialect(), changes));
  }

  void drop() {
    catalog.engine().execute("DROP TABLE IF EXISTS " + catalog.relation(name));
  }
}
