package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Expresses {@link RowChanges} as whole rows to remove and whole rows to add, for a destination
 * that cannot update in place.
 */
public final class ResultingRows {
  private final Dialect dialect;
  private final ClassifiedRows changes;
  private final Function<Column, String> defaults;
  private final RowChanges.Write inserts;
  private final RowChanges.Write updates;
  private final RowChanges.Write backfills;
  private final RowChanges.Write softDeletes;

  /** The actions for which the new row needs values from the stored row. */
  private final List<Action> editing;

  /**
   * {@code defaults} gives the SQL value that an inserted row gets in a column that the source does
   * not have.
   */
  public ResultingRows(Dialect dialect, ClassifiedRows changes, Function<Column, String> defaults) {
    // All added rows come from one statement, within which now() is constant.
    this(dialect, changes, defaults, "now()");
  }

  /** Like the other, with SQL for the time of the commit. */
  public ResultingRows(
      Dialect dialect, ClassifiedRows changes, Function<Column, String> defaults, String now) {
    this.dialect = dialect;
    this.changes = changes;
    this.defaults = defaults;
    RowChanges writes = new RowChanges(dialect, changes, now, changes.updatesWholeRows());
    this.inserts = writes.inserts();
    this.updates = writes.updates();
    this.backfills = writes.backfills();
    this.softDeletes = writes.softDeletes();
    this.editing =
        Stream.of(updates, backfills, softDeletes)
            .flatMap(write -> write.actions().stream())
            .toList();
  }

  /** Returns a query for the addresses of the stored rows to remove. */
  public String removedRows() {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(address(""), changes.relation(), Action.isAny(RowChanges.CHANGE_STORED_ROW));
  }

  public long removedCount() {
    return changes.count(RowChanges.CHANGE_STORED_ROW);
  }

  public long addedCount() {
    return changes.count(inserts.actions()) + changes.count(editing);
  }

  /**
   * Returns a query for the rows to add. Each has the address of the one row that it replaces, if
   * any, and then all the table's columns.
   *
   * @param stored gives a relation like the target's, with at least the rows to remove
   */
  public String addedRows(Supplier<String> stored) {
    MergeTarget target = changes.target();
    List<Column> columns = target.schema().columns();
    String inserted =
        "SELECT %s, %s FROM %s AS source WHERE %s"
            .formatted(
                Sql.list(target.addressColumns(), this::replacedByInsert),
                Sql.list(columns, column -> inserted(column) + " AS " + dialect.quote(column)),
                changes.relation(),
                Action.isAny(inserts.actions()));
    if (changes.count(editing) == 0) {
      return inserted;
    }
    return "%s UNION ALL SELECT %s, %s FROM %s AS source JOIN %s AS target ON %s"
        .formatted(
            inserted,
            address("source."),
            Sql.list(columns, this::edited),
            changes.relation(),
            stored.get(),
            Sql.all(List.of(Action.isAny(editing), target.isAddressed())));
  }

  private String address(String prefix) {
    return Sql.list(changes.target().addressColumns(), column -> prefix + column);
  }

  /** With history, the ended version replaces the stored row, and the new version replaces none. */
  private String replacedByInsert(String address) {
    return "CASE WHEN NOT %s THEN %2$s END AS %2$s".formatted(Action.isAny(editing), address);
  }

  /** The actions that add a row with the source's values. */
  public List<Action> inserting() {
    return inserts.actions();
  }

  /** The actions that replace a stored row with an {@link #edited} copy. */
  public List<Action> editing() {
    return editing;
  }

  /** The writes that {@link #edited} combines. If two have the same action, the first counts. */
  public List<RowChanges.Write> edits() {
    return Stream.of(softDeletes, backfills, updates)
        .filter(write -> !write.actions().isEmpty())
        .toList();
  }

  /** The columns that do not get their default in an inserted row. */
  public List<Column> insertedColumns() {
    return changes.target().schema().columns().stream()
        .filter(column -> value(inserts, column).isPresent())
        .toList();
  }

  /** Returns a column's value in an inserted row, as SQL over the change {@code source}. */
  public String inserted(Column column) {
    return value(inserts, column).orElseGet(() -> column.type().cast(defaults.apply(column)));
  }

  /** Returns a column's new value, as SQL over {@code source} and the stored row {@code target}. */
  public String edited(Column column) {
    String stored = dialect.of("target", column);
    String updated = value(updates, column).orElse(stored);
    StringBuilder exceptions = new StringBuilder();
    for (RowChanges.Write write : List.of(backfills, softDeletes)) {
      String value = value(write, column).orElse(stored);
      if (!write.actions().isEmpty() && !value.equals(updated)) {
        exceptions.append(" WHEN %s THEN %s".formatted(Action.isAny(write.actions()), value));
      }
    }
    return exceptions.isEmpty() ? updated : "CASE" + exceptions + " ELSE " + updated + " END";
  }

  /** A value from the source already has its column's type. Any other needs a cast. */
  private Optional<String> value(RowChanges.Write write, Column column) {
    boolean fromSource = Columns.names(changes.rules().columns()).contains(column.name());
    return Optional.ofNullable(write.values().get(dialect.quote(column)))
        .map(value -> fromSource ? value : column.type().cast(value));
  }
}
