package dev.lockstep.lake.merge;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.lake.format.Field;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Refuses a NULL where a table allows none. Its files would take it, and readers would misread. */
public record RequiredFields(Engine engine, List<Field> fields, List<String> key) {
  public void check(String rows) {
    Dialect dialect = engine.dialect();
    List<String> cases = new ArrayList<>();
    for (Field field : fields) {
      lacks(field, dialect.quote(field.name()))
          .ifPresent(
              condition ->
                  cases.add("WHEN " + condition + " THEN " + dialect.literal(field.name())));
    }
    if (cases.isEmpty()) {
      return;
    }
    String column = "CASE " + String.join(" ", cases) + " END";
    String at =
        key.stream().map(name -> ", " + dialect.asText(dialect.quote(name))).collect(joining());
    for (Row row :
        engine.query(
            "SELECT %1$s%2$s FROM %3$s AS arriving WHERE %1$s IS NOT NULL LIMIT 1"
                .formatted(column, at, rows))) {
      String where =
          IntStream.range(0, key.size())
              .mapToObj(i -> key.get(i) + "=" + Words.key(row.textOrNull(i + 1)))
              .collect(joining(" "));
      throw Errors.refused(
          "The destination requires a value in \"%s\", and a row has NULL there%s. Mend that row in the source, or make the column optional, and run again.",
          row.text(0), key.isEmpty() ? "" : ", at " + where);
    }
  }

  /** True where the value, or a part of it, is NULL against the rule; empty if there is no rule. */
  private static Optional<String> lacks(Field field, String value) {
    List<String> inner = new ArrayList<>();
    for (int i = 0; i < field.children().size(); i++) {
      Field child = field.children().get(i);
      if (field.form() == Field.Form.STRUCT) {
        lacks(child, "struct_extract_at(" + value + ", " + (i + 1) + ")").ifPresent(inner::add);
      } else {
        String items =
            field.form() == Field.Form.LIST
                ? value
                : (i == 0 ? "map_keys(" : "map_values(") + value + ")";
        String item = "_lockstep_item" + value.length();
        lacks(child, item)
            .ifPresent(
                condition ->
                    inner.add(
                        "len(list_filter(%s, lambda %s: %s)) > 0"
                            .formatted(items, item, condition)));
      }
    }
    List<String> all = new ArrayList<>();
    if (field.required()) {
      all.add(value + " IS NULL");
    }
    if (!inner.isEmpty()) {
      all.add("(" + value + " IS NOT NULL AND " + Sql.any(inner) + ")");
    }
    return all.isEmpty() ? Optional.empty() : Optional.of(Sql.any(all));
  }
}
