package dev.lockstep.dlt;

import dev.lockstep.connector.Destination;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.ValidityColumns;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table that dlt has loaded. It knows dlt's names for the columns, and fills the columns that dlt
 * adds to each row.
 */
public final class DltTable {
  private static final String ID = "_dlt_id";
  private static final String LOAD_ID = "_dlt_load_id";

  private final Destination destination;
  private final DltNames names;
  private final DltSchema.@Nullable Table hints;
  private final List<Column> columns;

  /** The hints are null for a table that is known only by its columns. */
  DltTable(
      Destination destination,
      DltNames names,
      DltSchema.@Nullable Table hints,
      List<Column> columns) {
    this.destination = destination;
    this.names = names;
    this.hints = hints;
    this.columns = columns;
  }

  /** Whether only dlt would give a table this column. */
  static boolean isDltColumn(Column column) {
    return isText(column, ID)
        || isText(column, LOAD_ID)
        || column.name().equals(DltSchema.DEFAULT_VALIDITY.to());
  }

  private static boolean isText(Column column, String name) {
    return column.name().equals(name) && column.type().kind() == Kind.TEXT;
  }

  /** The column that dlt fills from a source's column. */
  public Optional<Column> columnFor(String source) {
    // A convention may be named by its whole Python module.
    if (hints != null && !hints.naming().endsWith(DltNames.SNAKE_CASE)) {
      return DltNames.findSimilar(source, List.copyOf(hints.columns().keySet()))
          .flatMap(name -> Columns.find(columns, name));
    }
    return names.spellings(source).stream()
        .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)))
        .findFirst();
  }

  /** The columns in which dlt's scd2 strategy keeps each version's period, if it loaded this. */
  public Optional<ValidityColumns> validity() {
    ValidityColumns validity =
        Optional.ofNullable(hints)
            .flatMap(DltSchema.Table::validity)
            .orElse(DltSchema.DEFAULT_VALIDITY);
    return Columns.names(columns).containsAll(validity.names())
        ? Optional.of(validity)
        : Optional.empty();
  }

  /** Writes changes as one of dlt's loads. It must be called inside the table's commit. */
  public void load(ClassifiedRows changes, Consumer<ClassifiedRows> write) {
    if (!changes.writesRows()) {
      write.accept(changes);
      return;
    }
    DltLoad load = DltLoad.begin(destination);
    write.accept(withDltColumns(destination.engine(), changes, load.id()));
    load.record(hints);
  }

  /** The changes as {@link #load} would write them, for a plan to show. */
  public ClassifiedRows preview(MergeEngine engine, ClassifiedRows changes) {
    return withDltColumns(engine, changes, DltLoad.next(destination).id());
  }

  /**
   * Gives each new row an id and a row version of its own, and each new or changed row the load's
   * id. A column that the source has too is copied instead.
   */
  private ClassifiedRows withDltColumns(MergeEngine engine, ClassifiedRows changes, String loadId) {
    List<String> rowVersion = hints == null ? List.of() : hints.columnsWith("x-row-version");
    List<Column> own =
        Columns.without(columns, Columns.names(changes.rules().columns())).stream()
            .filter(
                column ->
                    isText(column, ID)
                        || isText(column, LOAD_ID)
                        || rowVersion.contains(column.name()))
            .map(
                column ->
                    column.name().equals(LOAD_ID) ? column.with(Column.Trait.LOAD_ID) : column)
            .toList();
    boolean stampsRows =
        changes.rules().audit().deletesSoftly()
            ? changes.writesRows()
            : changes.count(Action.INSERT, Action.UPDATE, Action.BACKFILL) > 0;
    if (own.isEmpty() || !stampsRows) {
      return changes;
    }
    Dialect dialect = engine.dialect();
    String values =
        Sql.list(
            own,
            column ->
                (column.is(Column.Trait.LOAD_ID)
                        ? dialect.asText(dialect.literal(loadId))
                        : uniqueValue(dialect, column))
                    + " AS "
                    + dialect.quote(column));
    String relation =
        engine.scratch(
            "_lockstep_booked",
            "SELECT source.*, " + values + " FROM " + changes.relation() + " AS source");
    return new ClassifiedRows(
        relation,
        changes.rules().withExtraColumns(own),
        changes.target(),
        changes.actions(),
        changes.counts(),
        changes.keyIsUnique(),
        /* incoming= */ null);
  }

  /**
   * Returns SQL for a unique value: a random prefix or offset, and the row's number. dlt uses a
   * hash of the row here, but Lockstep compares the values themselves and needs none.
   */
  private static String uniqueValue(Dialect dialect, Column column) {
    UUID random = UUID.randomUUID();
    String number = "row_number() OVER (" + dialect.arbitraryOrder() + ")";
    return column.type().kind().isNumber()
        ? (random.getMostSignificantBits() >>> 2) + " + " + number
        : dialect.concat(
            List.of(dialect.literal(Digest.of(random.toString())), dialect.asText(number)));
  }
}
