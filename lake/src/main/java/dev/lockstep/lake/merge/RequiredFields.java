package dev.lockstep.lake.merge;

import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.NestedValues;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Rejects a NULL in a required field. The Parquet writer would accept it, and readers would misread
 * the file.
 */
public record RequiredFields(MergeEngine engine, List<Field> fields, List<String> key) {
  public void check(String rows) {
    Dialect dialect = engine.dialect();
    List<String> cases = new ArrayList<>();
    for (Field field : fields) {
      NestedValues.any(field, dialect.quote(field.name()), RequiredFields::lacks)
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
          "The destination requires a value in \"%s\", and a row has NULL there%s. Fix"
              + " that row in the source, or make the column nullable, and run again.",
          row.text(0), key.isEmpty() ? "" : ", at " + where);
    }
  }

  private static Optional<String> lacks(Field field, String value) {
    return field.required() ? Optional.of(value + " IS NULL") : Optional.empty();
  }
}
