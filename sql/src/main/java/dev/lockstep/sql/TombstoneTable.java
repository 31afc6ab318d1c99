package dev.lockstep.sql;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Tombstones;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Keeps the versions of a table's deleted keys, laid out as {@link Tombstones} says. */
record TombstoneTable(WritableCatalog catalog, String name) {
  Optional<String> relation() {
    return catalog.exists(name) ? Optional.of(catalog.relation(name)) : Optional.empty();
  }

  /** Remembers the keys that markers deleted, and forgets those that came back. */
  void update(Changes changes) {
    Column version = changes.rules().version();
    boolean existed = changes.target().tombstones() != null;
    long marked = changes.count(Action.DELETE, Action.BURY);
    if (version == null || marked + (existed ? changes.count(Action.INSERT) : 0) == 0) {
      return;
    }
    Engine engine = catalog.engine();
    Dialect dialect = engine.dialect();
    String table = catalog.relation(name);
    List<Column> key = changes.rules().key();
    List<String> parts = IntStream.range(0, key.size()).mapToObj(Tombstones::keyColumn).toList();
    UnaryOperator<String> text = value -> dialect.bytewise(dialect.asText(value));
    if (existed) {
      List<String> conditions = new ArrayList<>();
      for (int i = 0; i < key.size(); i++) {
        conditions.add(
            text.apply(key.get(i).type().cast("buried." + parts.get(i)))
                + " = "
                + text.apply(dialect.of("source", key.get(i))));
      }
      conditions.add(Action.isAny(Action.INSERT, Action.DELETE, Action.BURY));
      engine.execute(
          "DELETE FROM %s AS buried USING %s AS source WHERE %s"
              .formatted(table, changes.relation(), Sql.all(conditions)));
    } else {
      engine.execute(
          "CREATE TABLE %s (%s, %s text, PRIMARY KEY (%s))"
              .formatted(
                  table,
                  Sql.list(parts, part -> part + " text"),
                  Tombstones.VERSION,
                  String.join(", ", parts)));
    }
    engine.execute(
        "INSERT INTO %s SELECT %s, %s FROM %s WHERE %s"
            .formatted(
                table,
                Sql.list(key, column -> text.apply(dialect.quote(column))),
                text.apply(dialect.quote(version)),
                changes.relation(),
                Action.isAny(Action.DELETE, Action.BURY)));
  }

  void drop() {
    catalog.engine().execute("DROP TABLE IF EXISTS " + catalog.relation(name));
  }
}
