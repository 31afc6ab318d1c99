package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Looks for keys that are NULL or repeated, and words the refusal with examples. */
public record KeyCheck(Engine engine, List<Column> key) {
  private static final int EXAMPLES = 5;

  /** Refuses incoming rows of which a key part is NULL. */
  public void refuseNulls(String relation) {
    Dialect dialect = engine.dialect();
    String anyNull = Sql.any(Sql.each(key, column -> dialect.quote(column) + " IS NULL"));
    List<Row> rows =
        engine.query(
            "SELECT %s, count(*) OVER () FROM %s AS source WHERE %s LIMIT 1"
                .formatted(texts(), relation, anyNull));
    if (!rows.isEmpty()) {
      Row row = rows.get(0);
      throw Errors.refused(
          "The key column \"%s\" is NULL in the source: %s with a NULL in the key, such as %s."
              + " Choose a key that is never NULL, or leave those rows out with where.",
          key.get(row.values().indexOf(null)).name(),
          Words.count(row.number(key.size()), "row"),
          describe(row));
    }
  }

  /** Refuses incoming rows that share a key. */
  public void refuseRepeats(String relation) {
    Optional<String> repeats = repeats(relation);
    if (repeats.isPresent()) {
      throw Errors.refused(
          "The key (%s) is not unique in the source: %s. Choose a key that identifies one row; or"
              + " set version, so that the newest row wins; or replace_groups with delete+insert.",
          names(), repeats.get());
    }
  }

  /** Says which keys stand more than once in a relation, if any do. */
  public Optional<String> repeats(String relation) {
    Equality equality = new Equality(engine.dialect());
    String exact = equality.exact("source", key);
    String texts =
        Sql.list(key, column -> engine.dialect().asText(equality.exact("source", column)));
    List<Row> rows =
        engine.query(
            """
            SELECT %s, count(*), count(*) OVER () FROM %s AS source
            GROUP BY %s HAVING count(*) > 1 ORDER BY %s LIMIT %s"""
                .formatted(texts, relation, exact, exact, EXAMPLES));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    long repeated = rows.get(0).number(key.size() + 1);
    return Optional.of(
        Words.count(repeated, "key")
            + " repeated, such as "
            + Sql.list(
                rows,
                row -> describe(row) + " (" + Words.count(row.number(key.size()), "row") + ")"));
  }

  /** A select list of the key's parts, for {@link #describe}. */
  String texts() {
    return Sql.list(key, column -> engine.dialect().asText(engine.dialect().of("source", column)));
  }

  /** "id=42", from a row that starts with the key's parts. */
  String describe(Row row) {
    StringJoiner parts = new StringJoiner(" ");
    for (int i = 0; i < key.size(); i++) {
      parts.add(key.get(i).name() + "=" + Words.value(row.textOrNull(i)));
    }
    return parts.toString();
  }

  String names() {
    return String.join(", ", Columns.names(key));
  }
}
