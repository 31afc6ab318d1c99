package dev.lockstep.spark;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;

/** Builds min/max predicates, which let Iceberg and Delta skip files in a scan. */
final class KeyRange {
  private KeyRange() {}

  /**
   * Returns a condition on {@code target} that is true for every row that equals some row of the
   * relation in the given columns. It may be true for other rows too.
   */
  static String of(SparkEngine engine, String relation, List<Column> columns) {
    // Iceberg and Spark sort UUIDs differently.
    List<Column> sorted =
        columns.stream()
            .filter(
                column -> column.type().kind().hasTotalOrder() && column.type().kind() != Kind.UUID)
            .toList();
    if (sorted.isEmpty()) {
      return "1 = 1";
    }
    Dialect dialect = engine.dialect();
    Row ends =
        engine
            .query(
                "SELECT %s FROM %s AS source"
                    .formatted(
                        Sql.list(
                            sorted,
                            column ->
                                Sql.list(
                                    List.of("min", "max"),
                                    end ->
                                        dialect.asText(
                                            end + "(" + dialect.quote(column) + ")",
                                            column.type()))),
                        relation))
            .get(0);
    List<String> conditions = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      String value = dialect.of("target", sorted.get(i));
      ColumnType type = sorted.get(i).type();
      String least = ends.textOrNull(2 * i);
      String greatest = ends.textOrNull(2 * i + 1);
      if (least != null && greatest != null && isPlain(least + greatest, type)) {
        conditions.add(
            "((%1$s >= %2$s AND %1$s <= %3$s) OR %1$s IS NULL)"
                .formatted(
                    value,
                    dialect.fromText(dialect.literal(least), type),
                    dialect.fromText(dialect.literal(greatest), type)));
      }
    }
    return Sql.all(conditions);
  }

  /**
   * True if the bounds are safe to filter by. Writers disagree on the order of non-ASCII
   * characters, and on the statistics of infinite and BC times.
   */
  private static boolean isPlain(String text, ColumnType type) {
    return text.matches(type.kind().isDateOrTimestamp() ? "[-0-9 :.+]*" : "[ -~]*");
  }
}
