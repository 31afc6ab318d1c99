package dev.lockstep.warehouse;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.Equality;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Narrows a scan to the stored rows that may match some others, so that blocks can be skipped. */
public final class KeyFilter {
  private KeyFilter() {}

  /** Implements {@link WarehouseCatalog#mayMatch} by the first column that is plain. */
  public static Optional<String> among(Dialect dialect, String others, List<Column> columns) {
    return columns.stream()
        .filter(Equality::isPlain)
        .findFirst()
        .map(
            column ->
                (column.is(Column.Trait.NOT_NULL)
                        ? "("
                        : "(" + dialect.quote(column) + " IS NULL OR ")
                    + "%1$s IN (SELECT %1$s FROM %2$s AS _lockstep_rows))"
                        .formatted(dialect.quote(column), others));
  }

  /**
   * Like {@link #among}, and within the range that {@code others} have in the first column that is
   * a number or a time. The range is queried first, because an engine can compare a block's minimum
   * and maximum with a constant, but not with a subquery.
   */
  public static Optional<String> within(SourceEngine reader, String others, List<Column> columns) {
    Optional<String> among = among(reader.dialect(), others, columns);
    return columns.stream()
        .filter(Equality::isPlain)
        .filter(column -> column.type().kind() != Kind.TEXT && column.type().kind() != Kind.UUID)
        .findFirst()
        .map(column -> Sql.all(List.of(range(reader, others, column), among.orElseThrow())))
        .or(() -> among);
  }

  private static String range(SourceEngine reader, String others, Column column) {
    Dialect dialect = reader.dialect();
    ColumnType type = column.type();
    String name = dialect.quote(column);
    String value = type.cast(name);
    Row found =
        reader
            .query(
                "SELECT %s, %s, count(*) - count(%s) FROM %s AS _lockstep_rows"
                    .formatted(
                        dialect.asText("min(" + value + ")", type),
                        dialect.asText("max(" + value + ")", type),
                        name,
                        others))
            .get(0);
    return between(name, found, 0, (end, isLeast) -> dialect.fromText(dialect.literal(end), type));
  }

  /** Turns one end of a range, as a query returned it, into a constant. */
  public interface Bound {
    String literal(String end, boolean isLeast);
  }

  /**
   * Returns a condition that a column meets in all of some rows.
   *
   * @param found has their least value, their greatest, and their number of NULLs, from {@code
   *     first} on
   */
  public static String between(String column, Row found, int first, Bound bound) {
    List<String> places = new ArrayList<>();
    if (found.textOrNull(first) != null) {
      places.add(
          "%s BETWEEN %s AND %s"
              .formatted(
                  column,
                  bound.literal(found.text(first), true),
                  bound.literal(found.text(first + 1), false)));
    }
    if (found.number(first + 2) > 0) {
      places.add(column + " IS NULL");
    }
    return Sql.any(places);
  }
}
