package dev.lockstep.sql.postgres.capture;

import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** Spells the keys that the log gave, in the server's own text, as SQL. */
record KeyBatches(Dialect dialect, List<Column> key) {
  /** The keys go in as arrays, which the server parses many times faster than lists of literals. */
  ChangedRows.KeyBatch of(Collection<List<String>> keys) {
    StringJoiner arrays = new StringJoiner(", ");
    StringJoiner aliases = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      arrays.add("CAST(" + array(keys, part) + " AS text[])");
      aliases.add("part" + part);
      values.add(key.get(part).type().cast("part" + part) + " AS " + dialect.quote(key.get(part)));
    }
    String query = "SELECT %s FROM unnest(%s) AS logged (%s)".formatted(values, arrays, aliases);
    Column first = key.get(0);
    // With ANY, one index scan finds all the rows, and in the index's order.
    String condition =
        key.size() == 1 && first.type().kind() != Kind.NESTED && first.type().kind() != Kind.OTHER
            ? "%s = ANY (CAST(%s AS %s[]))"
                .formatted(dialect.of("source", first), array(keys, 0), first.type())
            : dialect.isRowOf(Sql.each(key, part -> dialect.of("source", part)), query);
    return new ChangedRows.KeyBatch("(" + query + ")", condition);
  }

  private String array(Collection<List<String>> keys, int part) {
    StringJoiner items = new StringJoiner("\",\"", "{\"", "\"}");
    keys.forEach(each -> items.add(each.get(part).replace("\\", "\\\\").replace("\"", "\\\"")));
    return dialect.literal(items.toString());
  }
}
