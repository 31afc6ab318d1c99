package dev.lockstep.warehouse;

import static dev.lockstep.warehouse.WritePlanner.ADDRESS;
import static dev.lockstep.warehouse.WritePlanner.TWIN;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.ResultingRows;
import dev.lockstep.merge.RowChanges;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Changes stored rows without writing back what was read from them, which a masking policy may have
 * replaced. Each kind of edit is an UPDATE that sets only its own columns.
 *
 * <p>No statement can tell identical rows apart. If they do not all change alike, they are all
 * deleted, and those that remain are inserted again, provided that the source has their values.
 */
final class InPlaceWrites {
  /** Says what happens to a row: one of the three below, or the label of an edit. */
  private static final String OUTCOME = "_lockstep_outcome";

  private static final String STAYS = "stays";
  private static final String GOES = "goes";
  private static final String REINSERTED = "reinserted";

  private final MergeEngine engine;
  private final WarehouseCatalog catalog;
  private final Dialect dialect;
  private final String table;
  private final ClassifiedRows changes;
  private final ResultingRows resulting;
  private final List<Column> columns;

  InPlaceWrites(
      MergeEngine engine,
      WarehouseCatalog catalog,
      String table,
      ClassifiedRows changes,
      ResultingRows resulting) {
    this.engine = engine;
    this.catalog = catalog;
    this.dialect = engine.dialect();
    this.table = table;
    this.changes = changes;
    this.resulting = resulting;
    this.columns = Columns.writable(changes.target().schema().columns());
  }

  /**
   * Returns a select item over the stored row {@code target} and its change {@code source}. An
   * edit's label is its number, and for each column that it backfills a 1 if that is still NULL.
   */
  String outcomeColumn() {
    StringBuilder cases =
        new StringBuilder("CASE WHEN %s IS NULL THEN '%s'".formatted(Action.COLUMN, STAYS));
    List<RowChanges.Write> edits = resulting.edits();
    for (int number = 0; number < edits.size(); number++) {
      List<String> label = new ArrayList<>(List.of("'" + number + "'"));
      for (Column column : backfilled(edits.get(number))) {
        label.add(
            "CASE WHEN %s IS NULL THEN '1' ELSE '0' END".formatted(dialect.of("target", column)));
      }
      cases.append(
          " WHEN %s THEN %s"
              .formatted(Action.isAny(edits.get(number).actions()), dialect.concat(label)));
    }
    return dialect.asText(cases + " ELSE '" + GOES + "' END") + " AS " + OUTCOME;
  }

  /** The columns that an edit sets only where they are NULL. */
  private List<Column> backfilled(RowChanges.Write edit) {
    return changes.rules().toBackfill().stream()
        .filter(column -> sets(edit, column))
        .filter(
            column ->
                !Objects.equals(
                    edit.values().get(dialect.quote(column)), dialect.of("source", column)))
        .toList();
  }

  private boolean sets(RowChanges.Write edit, Column column) {
    return edit.values().containsKey(dialect.quote(column));
  }

  /**
   * Returns the writes.
   *
   * @param pairs every stored row that has the digest of a changed one, with its values after the
   *     change and the {@link #outcomeColumn}
   * @param hasTwins whether some of those rows are identical
   */
  RowWrites of(String pairs, boolean hasTwins) {
    String rows = hasTwins ? engine.scratch("_lockstep_twins", withReinserted(pairs)) : pairs;
    // In the order of their labels, no UPDATE makes a row look like one that a later UPDATE seeks.
    SortedMap<String, Long> counts = new TreeMap<>();
    engine
        .query("SELECT %1$s, count(*) FROM %2$s GROUP BY %1$s".formatted(OUTCOME, rows))
        .forEach(row -> counts.put(row.text(0), row.number(1)));
    long reinserted = counts.getOrDefault(REINSERTED, 0L);
    long deleted = counts.getOrDefault(GOES, 0L) + reinserted;
    counts.keySet().removeAll(List.of(GOES, REINSERTED));
    return new RowWrites(
        deleted == 0 ? null : storedRows(rows, is(GOES) + " OR " + is(REINSERTED), deleted),
        counts.entrySet().stream()
            .map(edit -> update(rows, edit.getKey(), edit.getValue()))
            .toList(),
        reinserted == 0 ? List.of() : List.of(reinsertion(rows, reinserted)),
        List.of());
  }

  private String is(String outcome) {
    return OUTCOME + " = " + dialect.literal(outcome);
  }

  private String digest(List<Column> some) {
    return catalog.rowDigest(some, dialect::quote);
  }

  /** Marks the rows that remain of identical ones which end differently. */
  private String withReinserted(String pairs) {
    String list =
        String.join(", ", Action.COLUMN, ADDRESS, TWIN, Sql.list(columns, dialect::quote));
    return """
        SELECT %1$s, CASE
            WHEN %2$s OR min(_lockstep_end) OVER (PARTITION BY %3$s) = max(_lockstep_end) OVER (PARTITION BY %3$s)
            THEN %4$s ELSE '%5$s' END AS %4$s
        FROM (
          SELECT source.*, CASE WHEN %2$s THEN '' ELSE %6$s END AS _lockstep_end
          FROM %7$s AS source) AS source"""
        .formatted(
            list,
            is(GOES),
            ADDRESS,
            OUTCOME,
            REINSERTED,
            dialect.concat(List.of(OUTCOME, digest(columns))),
            pairs);
  }

  private RowWrites.Deletion storedRows(String rows, String condition, long count) {
    return new RowWrites.Deletion(
        "%s IN (SELECT %s FROM %s WHERE %s)".formatted(digest(columns), ADDRESS, rows, condition),
        count);
  }

  private RowWrites.Insertion insertion(String values, String rows, String outcome, long count) {
    return new RowWrites.Insertion(
        Sql.each(columns, dialect::quote),
        "SELECT %s FROM %s WHERE %s".formatted(values, rows, is(outcome)),
        count);
  }

  /** Identical rows all take the values of the first. */
  private RowWrites.Update update(String rows, String label, long count) {
    RowChanges.Write edit = resulting.edits().get(label.charAt(0) - '0');
    List<String> backfilled = Columns.names(backfilled(edit));
    List<Column> set =
        columns.stream()
            .filter(column -> sets(edit, column))
            .filter(
                column ->
                    !backfilled.contains(column.name())
                        || label.charAt(1 + backfilled.indexOf(column.name())) == '1')
            .toList();
    return new RowWrites.Update(
        "SET %s FROM %s AS source WHERE source.%s AND source.%s = 1 AND %s = source.%s"
            .formatted(
                Sql.list(
                    set, column -> dialect.quote(column) + " = " + dialect.of("source", column)),
                rows,
                is(label),
                TWIN,
                catalog.rowDigest(columns, column -> dialect.of("target", column)),
                ADDRESS),
        storedRows(rows, is(label), count),
        insertion(Sql.list(columns, dialect::quote), rows, label, count));
  }

  /**
   * The times that say whether a row is current are kept as they were read: if a mask hid them, no
   * sync could work. {@code loaded_at} is set as in a new row, unless the row's edit has set it.
   */
  private RowWrites.Insertion reinsertion(String rows, long count) {
    MergeRules rules = changes.rules();
    Optional<Column> loadedAt = rules.audit().loadedAt(columns);
    List<String> times = new ArrayList<>();
    loadedAt.ifPresent(column -> times.add(column.name()));
    rules.audit().deletedAt(columns).ifPresent(column -> times.add(column.name()));
    if (rules.keepsHistory()) {
      times.add(Columns.get(columns, rules.validity().from()).name());
      times.add(Columns.get(columns, rules.validity().to()).name());
    }
    requireSourceHas(rows, Columns.without(columns, times));
    String values =
        Sql.list(
            columns,
            column ->
                loadedAt.equals(Optional.of(column))
                    ? "CASE WHEN %s IS NULL THEN %s ELSE %3$s END AS %3$s"
                        .formatted(Action.COLUMN, resulting.inserted(column), dialect.quote(column))
                    : dialect.quote(column));
    return insertion(values, rows, REINSERTED, count);
  }

  /** Throws unless each reinserted row equals a row of the source in these columns. */
  private void requireSourceHas(String rows, List<Column> values) {
    List<Column> own = Columns.without(values, Columns.names(changes.rules().stored()));
    if (!own.isEmpty()) {
      throw refusal(
          rows, is(REINSERTED), "the source has no column \"%s\"".formatted(own.get(0).name()));
    }
    String unknown = is(REINSERTED);
    if (changes.incoming() != null) {
      unknown +=
          " AND %1$s NOT IN (SELECT %1$s FROM %2$s AS source)"
              .formatted(digest(values), changes.incoming());
    }
    if (engine.exists(rows + " AS source", unknown)) {
      throw refusal(rows, unknown, "this run has not read such a row from the source");
    }
  }

  private LockstepException refusal(String rows, String condition, String reason) {
    return Errors.refused(
        "Only some of several identical rows of %s must change%s. The others would be inserted again as they were read, because %s, and a masking policy could hide their real values. Make the rows differ: add a column, set it to random(), run again, and drop it.",
        catalog.relation(table),
        new KeyCheck(engine, changes.rules().key()).firstWhere(rows, condition).orElse(""),
        reason);
  }
}
