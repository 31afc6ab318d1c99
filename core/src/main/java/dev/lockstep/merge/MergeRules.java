package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.shape.AuditColumns;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for merging rows into a table, in the destination's column names and types.
 *
 * @param columns every column that is written, including the key
 * @param updated the columns that an update sets; only a difference in these counts as a change
 * @param toBackfill newly added columns that must still be backfilled in the existing rows
 * @param validity the columns that hold each version's period, under scd2
 */
public record MergeRules(
    Strategy strategy,
    Options options,
    boolean changesOnly,
    List<Column> columns,
    List<Column> key,
    List<Column> updated,
    List<Column> toBackfill,
    @Nullable Column version,
    ValidityColumns validity) {
  /** The staged column that says whether {@code delete_when} holds for a row. */
  public static final String DELETE_MARKER = "_lockstep_delete";

  /**
   * The column in which a check records whether the next sync will read a row. It is never stored
   * in the destination table.
   */
  public static final String PENDING = "_lockstep_pending";

  /**
   * The last staged column when bad values are {@link #toleratesBadValues tolerated}. It describes
   * the row's bad values, and is NULL for a good row.
   */
  public static final String BAD_VALUE_MESSAGE = "_lockstep_fault";

  /** Creates rules with the {@link ValidityColumns#DEFAULT default} scd2 columns. */
  public MergeRules(
      Strategy strategy,
      Options options,
      boolean changesOnly,
      List<Column> columns,
      List<Column> key,
      List<Column> updated,
      List<Column> toBackfill,
      @Nullable Column version) {
    this(
        strategy,
        options,
        changesOnly,
        columns,
        key,
        updated,
        toBackfill,
        version,
        ValidityColumns.DEFAULT);
  }

  public boolean hasDeleteMarkers() {
    return options.has(Option.DELETE_WHEN);
  }

  /** True if a bad value is quarantined or replaced by NULL instead of failing the run. */
  public boolean toleratesBadValues() {
    return options.onBadValue() != OnBadValue.FAIL;
  }

  public AuditColumns audit() {
    return new AuditColumns(options);
  }

  public boolean keepsHistory() {
    return strategy == Strategy.SCD2;
  }

  /** Whether the key names one row, rather than a group of rows or nothing. */
  public boolean hasUniqueKey() {
    return !key.isEmpty() && !options.isOn(Option.REPLACE_GROUPS);
  }

  /**
   * True if a stored row is deleted when a complete read does not return it. This is never so for a
   * source of changes, which leaves out the rows that did not change.
   */
  public boolean deletesAbsentRows() {
    return (strategy.deletesAbsentRows() || options.appliesDeletes()) && !changesOnly;
  }

  /**
   * True if a sync that reads only changes also compares the stored keys with the source's. A log
   * names its deletes itself.
   */
  public boolean searchesForDeletes() {
    return (options.isOn(Option.DELETES)
            || (strategy == Strategy.REPLACE && options.has(Option.CAPTURE)))
        && options.capture().orElse(null) != CaptureMethod.LOG
        && !key.isEmpty();
  }

  /** True if a sync deletes the duplicates of a stored key instead of failing. */
  public boolean removesExtraRows() {
    return strategy == Strategy.REPLACE && version == null && !isScoped();
  }

  /** True if an update sets every column of a table that is not part of the key. */
  boolean updatesWholeRows(TableSchema table) {
    List<Column> values = Columns.without(table.columns(), Columns.names(key));
    return Columns.names(updated).containsAll(Columns.names(values));
  }

  /** The times and the version that an update sets. Most changed rows differ in one of them. */
  List<Column> changeIndicators() {
    return updated.stream()
        .filter(column -> column.type().kind().isDateOrTimestamp() || column.equals(version))
        .toList();
  }

  /** Whether the run is limited to the rows that meet a condition. */
  public boolean isScoped() {
    return options.scope().isPresent();
  }

  /** Whether a complete read returns every row that the table should have. */
  public boolean canReadWholeTable() {
    return !changesOnly && !isScoped();
  }

  /** The columns that the table holds. */
  public List<Column> stored() {
    return Columns.without(columns, List.of(PENDING));
  }

  /** The columns that tell one row from another. */
  public List<Column> identifyingColumns() {
    return hasUniqueKey() ? key : stored();
  }

  /** The columns that a check compares although no update sets them. A sync has none. */
  List<Column> comparedOnly() {
    boolean checking = stored().size() < columns.size();
    return stored().stream()
        .filter(column -> checking && !key.contains(column) && !updated.contains(column))
        .toList();
  }

  /**
   * Returns the rules for a check: they add the {@link #PENDING} column and ignore {@code
   * incremental_predicates}.
   */
  public MergeRules forChecking(Dialect dialect) {
    List<Column> all =
        Stream.concat(columns.stream(), Stream.of(new Column(PENDING, dialect.type(Kind.BOOLEAN))))
            .toList();
    return new MergeRules(
            strategy, options, changesOnly, all, key, updated, toBackfill, version, validity)
        .withoutIncrementalPredicates();
  }

  /** True if loading an empty table would write exactly the incoming rows, unchanged. */
  public boolean loadsRowsUnchanged() {
    return version == null
        && !hasDeleteMarkers()
        && !keepsHistory()
        && !toleratesBadValues()
        && audit().isEmpty()
        && !options.has(Option.TYPES);
  }

  /** The primary key of a table that Lockstep creates. */
  public List<String> primaryKey() {
    List<String> names = hasUniqueKey() ? Columns.names(key) : new ArrayList<>();
    if (keepsHistory()) {
      names.add(validity.from());
    }
    return names;
  }

  /** The columns of a table that Lockstep creates. */
  public List<Column> tableColumns(Dialect dialect) {
    List<Column> all = new ArrayList<>(stored());
    if (keepsHistory()) {
      all.add(new Column(validity.from(), dialect.type(Kind.TIMESTAMPTZ)));
      all.add(new Column(validity.to(), dialect.type(Kind.TIMESTAMPTZ)));
    }
    all.addAll(audit().missingFrom(all, dialect));
    return all;
  }

  /** The same rules without {@code incremental_predicates}. */
  public MergeRules withoutIncrementalPredicates() {
    return withOptions(options.without(Option.INCREMENTAL_PREDICATES));
  }

  public MergeRules withOptions(Options other) {
    return new MergeRules(
        strategy, other, changesOnly, columns, key, updated, toBackfill, version, validity);
  }

  /**
   * Returns these rules with more columns. An insert writes all of them, and {@link RowChanges}
   * sets those that have the LOAD_ID trait in every other write too.
   */
  public MergeRules withExtraColumns(List<Column> more) {
    List<Column> all = Stream.concat(columns.stream(), more.stream()).toList();

    return new MergeRules(
        strategy, options, changesOnly, all, key, updated, toBackfill, version, validity);
  }

  /**
   * Returns rules for reading only some columns, which must include the key. Delete markers are not
   * read.
   */
  public MergeRules project(List<Column> some) {
    Options plain = options.without(Option.DELETE_WHEN);
    return new MergeRules(
        strategy, plain, changesOnly, some, key, List.of(), List.of(), null, validity);
  }

  /** Returns these rules with new types for the columns, after some of them were widened. */
  public MergeRules withColumnTypes(List<Column> widened) {
    UnaryOperator<List<Column>> retyped =
        some -> some.stream().map(column -> Columns.get(widened, column.name())).toList();
    return new MergeRules(
        strategy,
        options,
        changesOnly,
        widened,
        retyped.apply(key),
        retyped.apply(updated),
        retyped.apply(toBackfill),
        version == null ? null : Columns.get(widened, version.name()),
        validity);
  }
}
