package dev.lockstep.plan;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Engine;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.merge.convert.PartialRecords;
import dev.lockstep.pipeline.OnSchemaChange;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.run.TableContext;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one source table maps to its destination table.
 *
 * @param columns the source's columns that are copied
 * @param key those of them that are the key
 * @param staged the same columns under their destination names, in the types that they land as; the
 *     delete marker and the fault follow them, if there are such
 * @param stored the destination table, or null if it has to be created
 * @param missing the columns that an existing table has to gain
 * @param removedFromSource its columns that came from the source, which no longer has them
 * @param storedCursor the destination's copies of the cursor columns
 */
public record TableMapping(
    SourceTable source,
    List<Column> columns,
    List<Column> key,
    @Nullable Cursor cursor,
    List<Column> staged,
    @Nullable TableSchema stored,
    List<Column> missing,
    List<Column> removedFromSource,
    List<Column> storedCursor,
    MergeRules rules) {

  /** The predicates describe an increment; old rows that are read again lie outside them. */
  TableMapping withoutIncrementalPredicates() {
    MergeRules other = rules.withoutIncrementalPredicates();
    return new TableMapping(
        source,
        columns,
        key,
        cursor,
        staged,
        stored,
        missing,
        removedFromSource,
        storedCursor,
        other);
  }

  /** The plan of a check, whose rows carry {@link MergeRules#PENDING} ahead of any marker. */
  public TableMapping forChecking(Dialect destination) {
    MergeRules checking = rules.forChecking(destination);
    List<Column> noted = new ArrayList<>(staged);
    noted.add(columns.size(), Columns.get(checking.columns(), MergeRules.PENDING));
    return new TableMapping(
        source,
        columns,
        key,
        cursor,
        noted,
        stored,
        missing,
        removedFromSource,
        storedCursor,
        checking);
  }

  /** The same plan over another version of the source table, with the same columns. */
  public TableMapping withSource(SourceTable other) {
    return new TableMapping(
        other,
        columns,
        key,
        cursor,
        staged,
        stored,
        missing,
        removedFromSource,
        storedCursor,
        rules);
  }

  /** The source's columns that are the key or the cursor. */
  public List<Column> keyAndCursor() {
    List<Column> ofCursor = cursor == null ? List.of() : cursor.columns();
    return Stream.concat(key.stream(), ofCursor.stream()).distinct().toList();
  }

  /** A plan that reads only some of the source's columns, the key's among them, and no marker. */
  public TableMapping project(List<Column> some) {
    List<Column> landing = new ArrayList<>();
    List<Column> fitted = new ArrayList<>();
    for (Column column : some) {
      landing.add(staged.get(columns.indexOf(column)));
      fitted.add(rules.columns().get(columns.indexOf(column)));
    }
    Columns.find(staged, MergeRules.BAD_VALUE_MESSAGE).ifPresent(landing::add);
    return new TableMapping(
        source,
        some,
        key,
        cursor,
        landing,
        stored,
        missing,
        removedFromSource,
        storedCursor,
        rules.project(fitted));
  }

  public Scope scope(Dialect destination) {
    return Scope.of(this, rules.options(), destination);
  }

  /** Converts a sync's staged rows for the table. */
  public ConvertedRows convert(Engine engine, String stage) {
    engine.analyze(stage, rules.key());
    return ConvertedRows.of(engine, rules, stage, staged, scope(engine.dialect()).staged());
  }

  /** Whether each staged row says which fields its change record left out. */
  public boolean hasPartialRecords() {
    return Columns.find(staged, PartialRecords.ABSENT).isPresent();
  }

  /** Whether a constraint of the source keeps the key unique. */
  public boolean sourceProvesKey() {
    return source.schema().provesUnique(Columns.names(key));
  }

  /** The source's column that goes to one of the rules' columns. */
  public Column sourceOf(Column storedColumn) {
    return columns.get(Columns.names(rules.columns()).indexOf(storedColumn.name()));
  }

  /** The value to read for one of the rules' columns, in the source's SQL. */
  public TypedExpression sourceValue(Column storedColumn, Dialect dialect) {
    Column column = sourceOf(storedColumn);
    Column landing = staged.get(columns.indexOf(column));
    String value = dialect.quote(column);
    if (landing.is(Column.Trait.PRINTED)) {
      Kind kind = storedColumn.type().kind();
      return new TypedExpression(
          dialect.printed(value, column.type(), kind).orElseThrow(), dialect.type(kind));
    }
    return landing.is(Column.Trait.DECLARED)
        ? new TypedExpression(
            dialect.asText(dialect.inUtc(value, column.type())), dialect.type(Kind.TEXT))
        : new TypedExpression(value, column.type());
  }

  /** The columns whose values in one row tell that the table is as a run left it. */
  public TableFingerprints.SampleColumns sampleColumns(MergeRules fitted) {
    Set<String> names = new LinkedHashSet<>(Columns.names(fitted.key()));
    names.addAll(Columns.names(storedCursor));
    if (fitted.version() != null) {
      names.add(fitted.version().name());
    }
    List<Column> finding = names.stream().map(name -> Columns.get(fitted.columns(), name)).toList();
    // With neither a cursor nor a version, only the values tell a row from its older self.
    boolean dated = !storedCursor.isEmpty() || fitted.version() != null;
    return new TableFingerprints.SampleColumns(finding, dated ? List.of() : fitted.updated(), 1);
  }

  /** How the destination should lay the rows out. */
  public TableLayout layout() {
    return new TableLayout(
        rules.primaryKey(),
        Columns.names(key.isEmpty() ? storedCursor : rules.key()),
        rules.options().list(Option.PARTITION_BY));
  }

  /** The stored column by which a keyless comparison can leave old rows out. */
  public @Nullable Column comparableCursor() {
    if (storedCursor.size() != 1) {
      return null;
    }
    Kind kind = storedCursor.get(0).type().kind();
    return kind.isDateOrTimestamp() || kind.isNumber() ? storedCursor.get(0) : null;
  }

  /** The stored rows as they will be once the table has been created, or its columns changed. */
  public MergeTarget expectedTarget(
      TableContext context, MergeRules converted, List<Column> widened) {
    Dialect dialect = context.engine().dialect();
    if (stored == null) {
      return MergeTarget.empty(dialect, converted.tableColumns(dialect));
    }
    return context
        .target(context.table().relation(), stored, converted)
        .with(dialect, Stream.concat(missing.stream(), widened.stream()).toList());
  }

  /**
   * The columns that the sync drops. A read of only some rows does not show that a column is gone,
   * and scd2 keeps the column for its history.
   */
  public List<Column> columnsToDrop() {
    Options options = rules.options();
    boolean drops =
        options.onSchemaChange() == OnSchemaChange.SYNC_ALL_COLUMNS
            && !rules.changesOnly()
            && !rules.keepsHistory()
            && !options.has(Option.SCOPE);
    return drops ? removedFromSource : List.of();
  }
}
