package dev.lockstep.spark;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Row;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;

/** Bounds a scan by the least and the greatest value of a column, by which formats skip files. */
final class KeyRange {
  private KeyRange() {}

  /**
   * A condition on {@code target}, true at least for the rows that equal one of a relation's in the
   * columns.
   */
  static String of(SparkEngine engine, String relation, List<Column> columns) {
    // Iceberg and Spark sort UUIDs differently.
    List<Column> sorted =
        columns.stream()
            .filter(
                column -> column.type().kind().sortsPlainly() && column.type().kind() != Kind.UUID)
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

  /** Writers disagree on the order of other characters, and on the statistics of remote times. */
  private static boolean isPlain(String text, ColumnType type) {
    return text.matches(type.kind().isMoment() ? "[-0-9 :.+]*" : "[ -~]*");
  }
}
