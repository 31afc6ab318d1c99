package dev.lockstep.sql;

import static dev.lockstep.merge.Action.UPDATE;

import dev.lockstep.connector.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Equality;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Frees unique values for other rows, by moving the rows that hold them to values that nobody
 * needs. Only rows that are about to be updated move, so no spare value is ever committed.
 */
record SpareValues(
    WritableCatalog catalog,
    String table,
    Changes changes,
    Constraints constraints,
    Movers movers) {
  /** Which rows move, from the fewest to the most. */
  enum Movers {
    /** Those whose stored values another row is getting. */
    IN_THE_WAY,
    /** All whose values change. An index on an expression can call different values equal. */
    ALL
  }

  enum Outcome {
    NOTHING_TO_MOVE,
    MOVED,
    NO_SPARE_VALUE
  }

  /** Numbers the moving rows from 1. */
  private static final String NUMBER = "row_number() OVER ()";

  private static final String SPARE = "_lockstep_spare";

  /**
   * Tries spare values until the table's constraints accept one. Of several columns the last goes
   * first, as it usually tells the rows of a group apart.
   */
  Outcome vacate(List<Column> index) {
    List<Column> columns =
        index.stream().filter(column -> !column.is(Column.Trait.GENERATED)).toList();
    if (columns.isEmpty()) {
      return Outcome.NO_SPARE_VALUE;
    }
    String rows = movingRows(columns);
    if (catalog.engine().count("SELECT count(*) " + rows) == 0) {
      return Outcome.NOTHING_TO_MOVE;
    }
    Savepoint start = Savepoint.set(catalog.engine(), "_lockstep_spares");
    for (int i = columns.size() - 1; i >= 0; i--) {
      Column column = columns.get(i);
      for (String spare : candidates(column)) {
        if (start.attempt(() -> move(rows, column, spare)).isEmpty()) {
          return Outcome.MOVED;
        }
      }
    }
    return Outcome.NO_SPARE_VALUE;
  }

  /** A query from FROM on, over the stored rows {@code target} and their new values. */
  private String movingRows(List<Column> columns) {
    List<String> conditions = new ArrayList<>();
    conditions.add(new Equality(dialect()).differ("source", "target", columns));
    if (movers == Movers.IN_THE_WAY
        && columns.stream().noneMatch(column -> column.type().kind().hasLooseEquality())) {
      conditions.add(
          "(%s) IN (SELECT %s FROM %s AS taker WHERE %s)"
              .formatted(
                  Sql.list(columns, column -> dialect().of("target", column)),
                  Sql.list(columns, column -> dialect().of("taker", column)),
                  changes.relation(),
                  Action.isAny(UPDATE)));
    }
    return ChangeWriter.updatedRows(catalog, table, changes) + " WHERE " + Sql.all(conditions);
  }

  private void move(String rows, Column column, String spare) {
    List<Column> key = changes.rules().key();
    String moving =
        dialect()
            .indexed(
                "SELECT %s, %s AS %s %s"
                    .formatted(
                        Sql.list(key, part -> dialect().of("source", part)), spare, SPARE, rows));
    catalog
        .engine()
        .write(
            List.of(
                catalog.updateSql(
                    catalog.relation(table),
                    ChangeWriter.keepingTimes(
                        catalog, changes, Map.of(dialect().quote(column), "source." + SPARE)),
                    moving,
                    new Equality(dialect()).sameKey("target", "source", key))));
  }

  /** NULL comes last, and never if a foreign key could pass it on to other rows for good. */
  private List<String> candidates(Column column) {
    List<String> all = new ArrayList<>(distinctValues(column));
    if (!column.is(Column.Trait.NOT_NULL)
        && !constraints.referencedColumns().contains(column.name())) {
      all.add(column.type().cast("NULL"));
    }
    return all;
  }

  private List<String> distinctValues(Column column) {
    ColumnType type = column.type();
    Kind kind = type.kind();
    if (kind.isNumber()) {
      return List.of(
          extreme("max", column) + " + " + NUMBER, extreme("min", column) + " - " + NUMBER);
    } else if (kind.isMoment() || kind == Kind.TIME) {
      return List.of(catalog.later(extreme("max", column), type, NUMBER));
    }
    String number = dialect().asText(NUMBER);
    String twelveDigits = dialect().asText("100000000000 + " + NUMBER);
    return switch (kind) {
      // With the old text at its end, the second passes a check such as LIKE '%@%'.
      case TEXT ->
          List.of(
              text("~", number),
              dialect().concat(List.of(number, dialect().of("target", column))),
              number);
      case UUID ->
          List.of(dialect().fromText(text("00000000-0000-4000-8000-", twelveDigits), type));
      case BYTES -> List.of(dialect().fromText(text("\\x", twelveDigits), type));
      // A flag is part of an index such as (customer) WHERE is_default.
      case BOOLEAN -> List.of("false", "true");
      default -> List.of();
    };
  }

  private String text(String start, String rest) {
    return "(" + dialect().concat(List.of(dialect().literal(start), rest)) + ")";
  }

  /** The greatest or the least of the stored and the incoming values. */
  private String extreme(String aggregate, Column column) {
    return "(SELECT %1$s(%2$s) FROM (SELECT %1$s(%2$s) AS %2$s FROM %3$s UNION ALL SELECT %1$s(%2$s) FROM %4$s) AS both_sides)"
        .formatted(aggregate, dialect().quote(column), catalog.relation(table), changes.relation());
  }

  private Dialect dialect() {
    return catalog.engine().dialect();
  }
}
