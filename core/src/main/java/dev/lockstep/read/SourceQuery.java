package dev.lockstep.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.engine.BadValuePolicy;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.engine.Split;
import dev.lockstep.engine.Splitter;
import dev.lockstep.engine.TableScan;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.convert.PartialRecords;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.plan.Cursor;
import dev.lockstep.plan.CursorQuery;
import dev.lockstep.plan.Scope;
import dev.lockstep.plan.TableMapper;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import dev.lockstep.types.TypedExpression;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that reads a table's rows from its source.
 *
 * @param relation what to put after FROM
 * @param lower where the cursor filter starts; null for no filter
 * @param filters the conditions that limit the read to part of the table
 * @param pendingCondition in a check, a condition whose result is staged with each row as {@link
 *     MergeRules#PENDING}
 */
public record SourceQuery(
    SourceEngine engine,
    TableMapping mapping,
    String relation,
    @Nullable CursorValue lower,
    List<String> filters,
    @Nullable String pendingCondition) {

  /** About as many narrow rows as fill the pages that a bitmap holds by default. */
  private static final long BITMAP_ROWS = 5_000_000;

  /** Reads from a lower bound on, or from the beginning. */
  public static SourceQuery of(
      SourceEngine engine, TableMapping mapping, @Nullable CursorValue lower) {
    return of(engine, mapping, lower, Cursor::fromOrNull);
  }

  /**
   * Like {@link #of}, for a sync's own read. Asking for NULL cursors too makes PostgreSQL plan a
   * bitmap, and scan the whole table if that may outgrow {@code work_mem}. So a large table is
   * first asked whether it has any. One that appears later is read by the next run.
   */
  static SourceQuery forSync(
      SourceEngine engine, TableMapping mapping, @Nullable CursorValue lower) {
    Cursor cursor = mapping.cursor();
    TableSchema schema = mapping.source().schema();
    Dialect dialect = engine.dialect();
    boolean hasNoNulls =
        lower != null
            && cursor != null
            && dialect.has(Feature.HEAP_PAGES)
            && schema.estimatedRows() >= BITMAP_ROWS
            && cursor.isIndexed(schema)
            && (cursor.isNeverNull()
                || engine.count(
                        of(engine, mapping, null).select(dialect.count("*"), cursor.isAbsent()))
                    == 0);
    return of(engine, mapping, lower, hasNoNulls ? Cursor::from : Cursor::fromOrNull);
  }

  private static SourceQuery of(
      SourceEngine engine,
      TableMapping mapping,
      @Nullable CursorValue lower,
      BiFunction<Cursor, CursorValue, String> from) {
    Options options = mapping.rules().options();
    List<String> filters = new ArrayList<>(Scope.of(mapping, options, engine.dialect()).source());
    String whole = mapping.source().relation();
    String narrowed = whole;
    if (lower != null && CursorQuery.usesPlaceholder(options)) {
      String bound = CursorQuery.bind(options, requireNonNull(mapping.cursor()).bound(lower));
      narrowed =
          TableMapper.decode(engine, options, SourceTable.of(bound, mapping.source().schema()))
              .relation();
    } else if (lower != null) {
      filters.add(from.apply(requireNonNull(mapping.cursor()), lower));
    }
    SourceQuery query = new SourceQuery(engine, mapping, narrowed, lower, filters, null);
    // A group is replaced as a whole, so if one of its rows is read, all of them must be.
    return query.splitsGroups() ? query.withAllRowsOfItsKeys() : query;
  }

  /**
   * Returns the query for a check. It reads the rows that meet the filters, and flags those that
   * meet the pending condition.
   */
  public static SourceQuery withPendingFlag(
      SourceEngine engine, TableMapping mapping, List<String> filters, String pendingCondition) {
    SourceQuery query =
        new SourceQuery(
            engine, mapping, mapping.source().relation(), null, filters, pendingCondition);
    return query.hasGroups() && !filters.isEmpty() ? query.withAllRowsOfItsKeys() : query;
  }

  /** Returns this query without the cursor filter and the scope. */
  public SourceQuery whole() {
    return new SourceQuery(
        engine, mapping, mapping.source().relation(), null, List.of(), pendingCondition);
  }

  /** Returns this query for only the rows that meet a condition, and the rest of their groups. */
  public SourceQuery matching(String condition) {
    SourceQuery query = narrowed(condition);
    return hasGroups() ? query.withAllRowsOfItsKeys() : query;
  }

  private boolean hasGroups() {
    return mapping.rules().options().isOn(Option.REPLACE_GROUPS) && !mapping.rules().changesOnly();
  }

  private boolean splitsGroups() {
    Cursor cursor = mapping.cursor();
    boolean cutsBetweenGroups = cursor != null && mapping.key().containsAll(cursor.columns());
    return hasGroups() && (mapping.rules().isScoped() || (lower != null && !cutsBetweenGroups));
  }

  /**
   * Extends the read to every row that shares a key with it. Rows with a NULL key are included, so
   * that they cause an error instead of being skipped.
   */
  private SourceQuery withAllRowsOfItsKeys() {
    List<String> key = Sql.each(mapping.key(), engine.dialect()::quote);
    String list = String.join(", ", key);
    String condition =
        "(%s OR %s)"
            .formatted(
                engine.dialect().isRowOf(key, select(list)),
                Sql.any(Sql.each(key, part -> part + " IS NULL")));
    return new SourceQuery(
        engine, mapping, mapping.source().relation(), lower, List.of(condition), pendingCondition);
  }

  /**
   * Throws if a key that is about to be read repeats anywhere in the source table. A wrong key can
   * be unique among the new rows, which would then overwrite older ones. The check is skipped if a
   * constraint proves the key, and for a query with {@code :cursor}, which would have to run in
   * full.
   */
  void requireKeysUniqueInWholeTable() {
    MergeRules rules = mapping.rules();
    TableSchema schema = mapping.source().schema();
    List<String> key = Columns.names(mapping.key());
    boolean proven =
        schema.provesUnique(key)
            || (!schema.primaryKey().isEmpty() && key.containsAll(schema.primaryKey()));
    if (!proven
        && rules.hasUniqueKey()
        && rules.version() == null
        && !rules.changesOnly()
        && !CursorQuery.usesPlaceholder(rules.options())) {
      String list = Sql.list(key, engine.dialect()::quote);
      String rows =
          whole()
              .select(
                  list,
                  engine
                      .dialect()
                      .isRowOf(Sql.each(mapping.key(), engine.dialect()::quote), select(list)));
      new KeyCheck(engine, mapping.key()).requireUnique("(" + rows + ")");
    }
  }

  boolean isUnbounded() {
    return lower == null;
  }

  /**
   * Copies a user's query into a scratch table, so that cursor statistics do not run it again.
   *
   * @param shared the destination's engine, which must also be the source's
   */
  SourceQuery materializedIn(MergeEngine shared) {
    return new SourceQuery(
        engine,
        mapping,
        shared.scratch("_lockstep_query", select("*")),
        lower,
        List.of(),
        pendingCondition);
  }

  /** The source's columns that a run reads. The user may lack the right to read the others. */
  public List<Column> columnsRead() {
    Set<String> names = new HashSet<>(Columns.names(mapping.columns()));
    if (mapping.cursor() != null) {
      names.addAll(Columns.names(mapping.cursor().columns()));
    }
    return mapping.source().schema().columns().stream()
        .filter(column -> names.contains(column.name()))
        .toList();
  }

  /** The rows to read that also meet these conditions, as something to put after FROM. */
  public String rows(String... conditions) {
    return "(" + select(Sql.list(columnsRead(), engine.dialect()::quote), conditions) + ")";
  }

  /** A query over the rows to read that also meet these conditions. */
  public String select(String list, String... conditions) {
    return "SELECT "
        + list
        + " FROM "
        + engine.dialect().aliased(relation, "source", mapping.source().schema().columns())
        + " WHERE "
        + where(conditions);
  }

  private String where(String... conditions) {
    List<String> all =
        new ArrayList<>(mapping.rules().options().sql(Option.WHERE).stream().toList());
    all.addAll(filters);
    all.addAll(List.of(conditions));
    return Sql.all(all);
  }

  /** Returns the request that reads the rows in the stage's column order. */
  public ReadRequest readRequest(LongConsumer progress, String... conditions) {
    return request(mapping.rules().options().connections(), progress, conditions);
  }

  /** Like {@link #readRequest}, for a batch of keys, which is too small to be worth cutting. */
  public ReadRequest keyedRequest(LongConsumer progress, String hasKey) {
    return request(1, progress, hasKey);
  }

  private ReadRequest request(int connections, LongConsumer progress, String... conditions) {
    mapping
        .source()
        .files()
        .verify()
        .accept(
            lower == null || CursorQuery.usesPlaceholder(mapping.rules().options())
                ? Sql.all(List.of())
                : requireNonNull(mapping.cursor()).fromOrNull(lower));
    Dialect dialect = engine.dialect();
    List<Column> columns = new ArrayList<>();
    Column version = mapping.rules().version();
    List<String> list = new ArrayList<>();
    for (Column stored : mapping.rules().stored()) {
      TypedExpression value = mapping.sourceValue(stored, dialect);
      columns.add(mapping.sourceOf(stored).withType(value.type()));
      list.add(value.sql());
    }
    if (pendingCondition != null) {
      columns.add(new Column(MergeRules.PENDING, dialect.type(Kind.BOOLEAN)));
      list.add(dialect.asBoolean("(" + pendingCondition + ")"));
    }
    Optional<String> deleteWhen = mapping.rules().options().sql(Option.DELETE_WHEN);
    if (deleteWhen.isPresent()) {
      columns.add(new Column(MergeRules.DELETE_MARKER, dialect.type(Kind.BOOLEAN)));
      list.add(dialect.asBoolean(deleteWhen.get()));
    }
    if (mapping.hasPartialRecords()) {
      columns.add(new Column(PartialRecords.ABSENT, dialect.type(Kind.TEXT)));
      list.add(PartialRecords.ABSENT);
    }
    if (mapping.rules().toleratesBadValues()) {
      columns.add(new Column(MergeRules.BAD_VALUE_MESSAGE, dialect.type(Kind.TEXT)));
      list.add(dialect.asText("NULL"));
    }
    for (int i = 0; i < list.size(); i++) {
      list.set(i, list.get(i) + " AS " + ReadRequest.alias(i));
    }
    String values = String.join(", ", list);
    ReadRequest request =
        new ReadRequest(
            engine,
            select(values, conditions),
            columns,
            progress,
            new BadValuePolicy(
                mapping.rules().options().onBadValue(),
                mapping.key().stream().map(mapping.columns()::indexOf).toList(),
                version == null ? -1 : mapping.rules().columns().indexOf(version)),
            size -> narrowed(conditions).splits(values, size),
            connections > 1 && !relation.startsWith("(")
                ? new TableScan(
                    relation, mapping.source().schema(), values, where(conditions), connections)
                : null);
    return mapping.masks().apply(request, dialect);
  }

  private SourceQuery narrowed(String... conditions) {
    List<String> all = new ArrayList<>(filters);
    Stream.of(conditions)
        .filter(condition -> !condition.equals(Sql.all(List.of())))
        .forEach(all::add);
    return new SourceQuery(engine, mapping, relation, lower, all, pendingCondition);
  }

  /** Implements {@link Splitter#queries}. */
  private List<Split> splits(String values, LongUnaryOperator size) {
    List<Split> files = mapping.source().files().splits().get();
    if (files.isEmpty()) {
      return ChunkSplitter.parallelRanges(this, size).stream()
          .map(range -> new Split(select(values, range), List.of()))
          .toList();
    } else if (filters.stream().anyMatch(condition -> condition.contains(relation))) {
      // A filter queries the whole relation, so each split would have to read all files.
      return List.of();
    }
    return files.stream()
        .map(
            split ->
                new Split(
                    new SourceQuery(engine, mapping, split.sql(), lower, filters, pendingCondition)
                        .select(values),
                    split.objects()))
        .toList();
  }
}
