package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rules, in the destination's names and types.
 *
 * @param columns every column that is written, the key's too
 * @param updated the columns that an update sets, and the only ones that count as a change
 * @param owed new columns, which old rows have yet to receive
 * @param validity the columns of each version's period, under scd2
 */
public record MergeRules(
    Strategy strategy,
    Options options,
    boolean changesOnly,
    List<Column> columns,
    List<Column> key,
    List<Column> updated,
    List<Column> owed,
    @Nullable Column version,
    Validity validity) {
  /** The staged column that says whether {@code delete_when} holds for a row. */
  public static final String MARKER = "_lockstep_delete";

  /** The column in which a check notes whether the next sync reads a row. No table has it. */
  public static final String PENDING = "_lockstep_pending";

  /**
   * The last staged column, if rows are {@link #screens screened}: what was wrong with one, or
   * NULL.
   */
  public static final String FAULT = "_lockstep_fault";

  /** Rules with the {@link Validity#DEFAULT usual} columns of history. */
  public MergeRules(
      Strategy strategy,
      Options options,
      boolean changesOnly,
      List<Column> columns,
      List<Column> key,
      List<Column> updated,
      List<Column> owed,
      @Nullable Column version) {
    this(strategy, options, changesOnly, columns, key, updated, owed, version, Validity.DEFAULT);
  }

  public boolean hasMarkers() {
    return options.has(Option.DELETE_WHEN);
  }

  /** Whether a bad value is set aside rather than refused. */
  public boolean screens() {
    return options.onBadValue() != OnBadValue.FAIL;
  }

  public boolean keepsHistory() {
    return strategy == Strategy.SCD2;
  }

  /** Whether the key names one row, rather than a group of rows or nothing. */
  public boolean hasUniqueKey() {
    return !key.isEmpty() && !options.isOn(Option.REPLACE_GROUPS);
  }

  /** Whether a row goes when a complete read lacks it. Absence from changes proves nothing. */
  public boolean deletesAbsentRows() {
    return strategy.deletesAbsentRows() && !changesOnly;
  }

  /** Whether a sync deletes all but one stored row of a key, rather than refuse. */
  public boolean removesExtraRows() {
    return strategy == Strategy.REPLACE && version == null && !options.has(Option.SCOPE);
  }

  /** The columns that the table holds. */
  public List<Column> stored() {
    return Columns.without(columns, List.of(PENDING));
  }

  /** The columns that tell one row from another. */
  public List<Column> identifying() {
    return hasUniqueKey() ? key : stored();
  }

  /** The columns that a check compares although no update sets them. A sync has none. */
  List<Column> comparedOnly() {
    boolean checking = stored().size() < columns.size();
    return stored().stream()
        .filter(column -> checking && !key.contains(column) && !updated.contains(column))
        .toList();
  }

  /** The rules of a check, whose rows carry {@link #PENDING}, and which searches everywhere. */
  public MergeRules forChecking(Dialect dialect) {
    List<Column> all =
        Stream.concat(columns.stream(), Stream.of(new Column(PENDING, dialect.type(Kind.BOOLEAN))))
            .toList();
    return new MergeRules(
            strategy, options, changesOnly, all, key, updated, owed, version, validity)
        .searchingEverywhere();
  }

  /** Whether an empty table would receive exactly the incoming rows, as they are. */
  public boolean takesRowsAsTheyAre() {
    return version == null
        && !hasMarkers()
        && !keepsHistory()
        && !screens()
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
    return all;
  }

  /** The same rules without {@code incremental_predicates}. */
  public MergeRules searchingEverywhere() {
    Options wide = options.without(Option.INCREMENTAL_PREDICATES);
    return new MergeRules(
        strategy, wide, changesOnly, columns, key, updated, owed, version, validity);
  }

  /** The same rules, by which a new row also gets these columns, and a changed one their stamps. */
  public MergeRules alsoWriting(List<Column> more) {
    List<Column> all = Stream.concat(columns.stream(), more.stream()).toList();
    List<Column> set = Stream.concat(updated.stream(), stamps(more).stream()).toList();
    return new MergeRules(strategy, options, changesOnly, all, key, set, owed, version, validity);
  }

  /** The columns that are set whenever a row's values change, even by a backfill. */
  public List<Column> stamps() {
    return stamps(columns);
  }

  private static List<Column> stamps(List<Column> some) {
    return some.stream().filter(column -> column.is(Column.Trait.STAMP)).toList();
  }

  /** The same rules for reading some of the columns, the key's among them, and no marker. */
  public MergeRules only(List<Column> some) {
    Options plain = options.without(Option.DELETE_WHEN);
    return new MergeRules(
        strategy, plain, changesOnly, some, key, List.of(), List.of(), null, validity);
  }

  /** The same rules over columns of which some have been widened. */
  public MergeRules over(List<Column> widened) {
    UnaryOperator<List<Column>> retyped =
        some -> some.stream().map(column -> Columns.get(widened, column.name())).toList();
    return new MergeRules(
        strategy,
        options,
        changesOnly,
        widened,
        retyped.apply(key),
        retyped.apply(updated),
        retyped.apply(owed),
        version == null ? null : Columns.get(widened, version.name()),
        validity);
  }
}
