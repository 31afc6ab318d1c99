package dev.lockstep.warehouse;

import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.ResultingRows;
import dev.lockstep.merge.RowChanges;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns classified rows into {@link RowWrites}. An update is a delete and an insert, which every
 * warehouse can do.
 *
 * <p>A warehouse has no row ids, so a stored row's address is a digest of its values. If another
 * program changes the row before the commit, the delete misses it, and the commit is refused. Rows
 * that are replaced whole may be addressed by their key instead.
 */
final class WritePlanner {
  static final String ADDRESS = MergeTarget.addressColumn(0);

  /** Numbers the copies of a stored row, from 1. */
  static final String TWIN = "_lockstep_twin";

  private final MergeEngine engine;
  private final WarehouseCatalog catalog;
  private final Dialect dialect;
  private final String table;
  private final ClassifiedRows changes;
  private final ResultingRows resulting;
  private final List<RowWrites.Insertion> insertions = new ArrayList<>();
  private RowWrites.@Nullable Deletion deletion;
  private List<RowWrites.Update> updates = List.of();

  /** {@code now} is SQL for the time of the commit, which gives the same value whenever it runs. */
  WritePlanner(
      MergeEngine engine,
      WarehouseCatalog catalog,
      String table,
      ClassifiedRows changes,
      String now) {
    this.engine = engine;
    this.catalog = catalog;
    this.dialect = engine.dialect();
    this.table = table;
    this.changes = changes;
    this.resulting = new ResultingRows(dialect, changes, column -> "NULL", now);
  }

  /** Copies what the writes need of the stored rows to a scratch table, and returns the writes. */
  RowWrites prepare() {
    if (resulting.removedCount() > 0) {
      byKey().ifPresentOrElse(found -> deletion = found, this::byDigest);
    }
    long inserted = changes.count(resulting.inserting());
    if (inserted > 0) {
      List<Column> set = resulting.insertedColumns();
      String values =
          Sql.list(set, column -> resulting.inserted(column) + " AS " + dialect.quote(column));
      insertions.add(
          insertion(
              set,
              "SELECT " + values + " FROM " + changesWith("source", resulting.inserting()),
              inserted));
    }
    return new RowWrites(deletion, updates, insertions, List.of());
  }

  private RowWrites.Insertion insertion(List<Column> columns, String query, long rows) {
    return new RowWrites.Insertion(Sql.each(columns, dialect::quote), query, rows);
  }

  private String changesWith(String alias, List<Action> actions) {
    return changes.relation() + " AS " + alias + " WHERE " + Action.isAny(actions);
  }

  private String removed(String list) {
    return "SELECT "
        + list
        + " FROM "
        + changesWith("_lockstep_rows", RowChanges.CHANGE_STORED_ROW);
  }

  /** The key, if {@code =} finds every stored row that the merge rules matched by it. */
  private List<Column> plainKey() {
    List<Column> key = changes.rules().key();
    return key.stream().allMatch(Equality::isPlain) ? key : List.of();
  }

  private Optional<String> nearKeys() {
    List<Column> key = plainKey();
    List<Column> stored =
        Columns.named(changes.target().schema().columns(), Columns.names(key), "The key");
    return catalog.mayMatch(
        engine, table, "(" + removed(Sql.list(key, dialect::quote)) + ")", stored);
  }

  /**
   * Deletes by key, which reads no other column. That is right if no stored value has to be kept,
   * and the keys select exactly as many rows as are to be removed.
   */
  private Optional<RowWrites.Deletion> byKey() {
    List<Column> key = plainKey();
    if (key.isEmpty() || changes.count(resulting.editing()) > 0) {
      return Optional.empty();
    }
    List<String> names = Sql.each(key, dialect::quote);
    String hasKey = dialect.isRowOf(names, removed(String.join(", ", names)));
    if (!changes.target().duplicatesShareAddress()) {
      // The rows were addressed by their keys, which the classification has found to be unique.
      return Optional.of(new RowWrites.Deletion(hasKey, resulting.removedCount()));
    }
    List<String> conditions = new ArrayList<>(nearKeys().stream().toList());
    conditions.add(hasKey);
    String condition = Sql.all(conditions);
    Row found =
        engine.scalars(
            List.of(
                "SELECT count(*) FROM " + catalog.relation(table) + " WHERE " + condition,
                removed("count(*)") + " AND " + new KeyCheck(engine, key).anyNull()));
    return found.number(0) == resulting.removedCount() && found.number(1) == 0
        ? Optional.of(new RowWrites.Deletion(condition, found.number(0)))
        : Optional.empty();
  }

  /**
   * Deletes every row that has the digest of a removed one. The rows that were only edited are
   * inserted again, and so are identical copies that are to stay, unless the catalog needs {@link
   * InPlaceWrites}.
   */
  private void byDigest() {
    List<Column> columns = Columns.writable(changes.target().schema().columns());
    String digest = catalog.rowDigest(columns, dialect::quote);
    List<String> conditions = new ArrayList<>(nearKeys().stream().toList());
    conditions.add(digest + " IN (" + removed(ADDRESS) + ")");
    String condition = Sql.all(conditions);
    InPlaceWrites inPlace = new InPlaceWrites(engine, catalog, table, changes, resulting);
    List<String> list =
        Sql.each(columns, column -> valueAfter(column) + " AS " + dialect.quote(column));
    if (catalog.updatesInPlace()) {
      list.add(inPlace.outcomeColumn());
    }
    String pairs = engine.scratch("_lockstep_deleted", pairs(list, columns, digest, condition));
    List<String> staying = new ArrayList<>(List.of(Action.COLUMN + " IS NULL"));
    if (!resulting.editing().isEmpty()) {
      staying.add(Action.isAny(resulting.editing()));
    }
    Row counts =
        engine
            .query(
                "SELECT count(*), count(%s), count(CASE WHEN %s THEN 1 END), max(%s) FROM %s"
                    .formatted(Action.COLUMN, Sql.any(staying), TWIN, pairs))
            .get(0);
    if (counts.number(1) != resulting.removedCount()) {
      throw TableTransaction.conflict();
    }
    deletion = new RowWrites.Deletion(condition, counts.number(0));
    if (counts.number(2) == 0) {
      return;
    }
    if (catalog.updatesInPlace()) {
      RowWrites writes = inPlace.of(pairs, counts.number(3) > 1);
      deletion = writes.deletion();
      updates = writes.updates();
      insertions.addAll(writes.insertions());
    } else {
      catalog.admitReinserting(table);
      insertions.add(
          insertion(
              columns,
              "SELECT %s FROM %s WHERE %s"
                  .formatted(Sql.list(columns, dialect::quote), pairs, Sql.any(staying)),
              counts.number(2)));
    }
  }

  /** Pairs the n-th copy of a stored row with the n-th change that has its digest, if any. */
  private String pairs(List<String> list, List<Column> columns, String digest, String condition) {
    String number =
        "row_number() OVER (PARTITION BY %s%s) AS %s"
            .formatted(ADDRESS, dialect.arbitraryOrder(), TWIN);
    return """
        SELECT source.%1$s AS %1$s, target.%5$s AS %5$s, target.%10$s AS %10$s, %2$s
        FROM (
          SELECT hashed.*, %3$s
          FROM (SELECT %4$s AS %5$s, %6$s FROM %7$s WHERE %8$s) AS hashed) AS target
        LEFT JOIN (%9$s) AS source
          ON target.%5$s = source.%5$s AND target.%10$s = source.%10$s"""
        .formatted(
            Action.COLUMN,
            String.join(", ", list),
            number,
            digest,
            ADDRESS,
            Sql.list(columns, dialect::quote),
            catalog.relation(table),
            condition,
            removed("_lockstep_rows.*, " + number),
            TWIN);
  }

  private boolean isEdited(Column column) {
    return changes.count(resulting.editing()) > 0
        && !resulting.edited(column).equals(dialect.of("target", column));
  }

  private String valueAfter(Column column) {
    String stored = dialect.of("target", column);
    return isEdited(column)
        ? "CASE WHEN source.%s IS NULL THEN %s ELSE %s END"
            .formatted(Action.COLUMN, stored, resulting.edited(column))
        : stored;
  }
}
