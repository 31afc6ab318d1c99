package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Expresses classified changes as whole rows to remove and whole rows to add, for a destination
 * that cannot update in place.
 *
 * @param defaults gives the SQL value that an inserted row gets in a column that the source does
 *     not have
 */
public record ResultingRows(
    Dialect dialect, ClassifiedRows changes, Function<Column, String> defaults) {
  private static final Action[] REMOVING_ACTIONS = {
    Action.UPDATE, Action.BACKFILL, Action.DELETE, Action.ABSENT
  };

  /** Returns a query for the addresses of the stored rows to remove. */
  public String removedRows() {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(address(""), changes.relation(), Action.isAny(REMOVING_ACTIONS));
  }

  public long removedCount() {
    return changes.count(REMOVING_ACTIONS);
  }

  public long addedCount() {
    return changes.count(whole()) + changes.count(edited());
  }

  /**
   * Returns a query for the rows to add. Each has the address of the row that it replaces, if any,
   * and then all the table's columns.
   *
   * @param stored gives a relation like the target's, with at least the rows to remove
   */
  public String addedRows(Supplier<String> stored) {
    MergeTarget target = changes.target();
    List<Column> columns = target.schema().columns();
    String whole =
        "SELECT %s, %s FROM %s AS source WHERE %s"
            .formatted(
                address(""),
                Sql.list(columns, column -> inserted(column) + " AS " + dialect.quote(column)),
                changes.relation(),
                Action.isAny(whole()));
    if (changes.count(edited()) == 0) {
      return whole;
    }
    return "%s UNION ALL SELECT %s, %s FROM %s AS source JOIN %s AS target ON %s"
        .formatted(
            whole,
            address("source."),
            Sql.list(columns, this::edited),
            changes.relation(),
            stored.get(),
            Sql.all(List.of(Action.isAny(edited()), target.isAddressed())));
  }

  private String address(String prefix) {
    return Sql.list(changes.target().addressColumns(), column -> prefix + column);
  }

  /** The actions for which the new row needs no value from the stored row. */
  private Action[] whole() {
    return changes.rules().keepsHistory() || changes.updatesWholeRows()
        ? new Action[] {Action.INSERT, Action.UPDATE}
        : new Action[] {Action.INSERT};
  }

  private Action[] edited() {
    if (changes.rules().keepsHistory()) {
      return REMOVING_ACTIONS;
    }
    return changes.updatesWholeRows()
        ? new Action[] {Action.BACKFILL}
        : new Action[] {Action.UPDATE, Action.BACKFILL};
  }

  private String inserted(Column column) {
    if (has(changes.rules().columns(), column)) {
      return dialect.of("source", column);
    } else if (isHistory(column, validity().to())) {
      return column.type().cast(validity().currentEnd(dialect));
    }
    return column
        .type()
        .cast(isHistory(column, validity().from()) ? now() : defaults.apply(column));
  }

  private String edited(Column column) {
    MergeRules rules = changes.rules();
    String stored = dialect.of("target", column);
    String incoming = dialect.of("source", column);
    String kept = has(rules.loadIdColumns(), column) ? incoming : stored;
    String filled =
        has(rules.toBackfill(), column) ? "coalesce(" + stored + ", " + incoming + ")" : kept;
    String otherwise;
    if (rules.keepsHistory()) {
      otherwise = isHistory(column, validity().to()) ? column.type().cast(now()) : stored;
    } else {
      otherwise = has(rules.updated(), column) ? incoming : filled;
    }
    return otherwise.equals(filled)
        ? filled
        : "CASE WHEN %s THEN %s ELSE %s END"
            .formatted(Action.isAny(Action.BACKFILL), filled, otherwise);
  }

  /**
   * The time is constant within one statement, so a version ends exactly when the next one begins.
   */
  private static String now() {
    return "now()";
  }

  private ValidityColumns validity() {
    return changes.rules().validity();
  }

  private boolean isHistory(Column column, String name) {
    return changes.rules().keepsHistory() && column.name().equalsIgnoreCase(name);
  }

  private static boolean has(List<Column> columns, Column column) {
    return Columns.names(columns).contains(column.name());
  }
}
