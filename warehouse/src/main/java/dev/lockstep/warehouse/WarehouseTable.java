package dev.lockstep.warehouse;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Equality;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.sql.Catalog;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table of a warehouse. It has no lock: two runs can both work, and only one can commit. Not
 * thread-safe.
 */
final class WarehouseTable implements DestinationTable {
  /** The options whose SQL runs in the destination, and may give another result as time passes. */
  private static final List<Option> CONDITIONS =
      List.of(
          Option.WHERE,
          Option.SCOPE,
          Option.DELETE_WHEN,
          Option.UPDATE_WHEN,
          Option.INCREMENTAL_PREDICATES);

  final WarehouseEngine engine;
  final WarehouseCatalog catalog;
  final String name;

  /** Opens the schema in a new session, which the caller closes. */
  final Supplier<WarehouseCatalog> reopen;

  /** Tells the chunks that this handle loads from those of other runs. */
  final long runId = Chunks.newRunId();

  private final WarehouseStateStore store;
  private TableLayout layout = TableLayout.NONE;
  private boolean mayCacheResults;
  private boolean knowsSchema;
  private Optional<TableSchema> stored = Optional.empty();
  private @Nullable WarehouseTransaction transaction;

  WarehouseTable(
      WarehouseEngine engine,
      WarehouseCatalog catalog,
      String name,
      Supplier<WarehouseCatalog> reopen) {
    this.engine = engine;
    this.catalog = catalog;
    this.name = name;
    this.reopen = reopen;
    this.store = new WarehouseStateStore(catalog, name);
  }

  @Override
  public String location() {
    return catalog.identity() + "/" + catalog.foldedName(name);
  }

  @Override
  public void validate(TableSpec spec) {
    mayCacheResults =
        CONDITIONS.stream().noneMatch(spec.options()::has)
            && spec.options().onBadValue() == OnBadValue.FAIL;
  }

  /** Fixes the commit that this run builds on. Cached results count until midnight in UTC. */
  @Override
  public void lock() {
    Optional<Commits.Head> head = store.head();
    catalog.commits().finish(name);
    if (mayCacheResults && head.isPresent() && storedSchema().isPresent()) {
      String version = head.get().id() + LocalDate.now(ZoneOffset.UTC) + tableId();
      catalog
          .changeStamp(name)
          .ifPresent(
              stamp -> engine.cache().start(location(), version + stamp, store.note().results()));
    }
  }

  private Optional<TableSchema> storedSchema() {
    if (!knowsSchema) {
      Optional<Catalog.Entry> entry = catalog.find(name);
      entry.ifPresent(found -> found.requireTable(name));
      stored = entry.map(Catalog.Entry::schema);
      knowsSchema = true;
    }
    return stored;
  }

  void forgetSchema() {
    knowsSchema = false;
  }

  private Optional<List<Column>> newColumns() {
    return transaction == null ? Optional.empty() : transaction.newColumns();
  }

  @Override
  public Optional<TableSchema> schema() {
    return newColumns().map(TableSchema::of).or(this::storedSchema);
  }

  /** A new table has no id until the commit, which puts it into the state. */
  @Override
  public String tableId() {
    return storedSchema().isEmpty() ? "" : catalog.tableId(name);
  }

  @Override
  public String relation() {
    return withPendingWrites(catalog.relation(name));
  }

  @Override
  public String rowsMatching(String others, List<Column> columns) {
    // The catalog may query the table.
    engine.cache().reads(location());
    List<Column> own = storedSchema().map(TableSchema::columns).orElse(List.of());
    List<Column> known =
        columns.stream()
            .flatMap(
                column ->
                    Columns.find(own, column.name())
                        .filter(found -> Equality.isPlain(column))
                        .stream())
            .toList();
    return catalog
        .mayMatch(engine, name, others, known)
        .map(near -> "(SELECT * FROM " + catalog.relation(name) + " WHERE " + near + ")")
        .map(this::withPendingWrites)
        .orElseGet(this::relation);
  }

  private String withPendingWrites(String storedRows) {
    engine.cache().reads(location());
    if (transaction == null) {
      return storedRows;
    }
    Dialect dialect = engine.dialect();
    String before = newColumns().map(columns -> noRows(dialect, columns)).orElse(storedRows);
    return transaction
        .writes()
        .appliedTo(before, schema().map(TableSchema::columns).orElse(List.of()), dialect);
  }

  private static String noRows(Dialect dialect, List<Column> columns) {
    return "(SELECT %s FROM (SELECT 1 AS _lockstep_one) AS source WHERE 1 = 0)"
        .formatted(
            Sql.list(
                columns, column -> column.type().cast("NULL") + " AS " + dialect.quote(column)));
  }

  @Override
  public boolean isSameTable(String other, SourceEngine reader) {
    return reader.equals(engine)
        && catalog.foldedName(other).equals(catalog.foldedName(catalog.relation(name)));
  }

  @Override
  public RowAddress rowAddress(TableSchema schema, List<String> key) {
    List<Column> written = Columns.writable(schema.columns());
    return RowAddress.digest(
        catalog.rowDigest(written, column -> engine.dialect().of("target", column)));
  }

  @Override
  public Optional<String> tombstones() {
    String table = transaction == null ? store.record().tombstones() : transaction.tombstones();
    return Optional.ofNullable(table).map(store::existing).map(store.sideTables()::relation);
  }

  @Override
  public WarehouseStateStore stateStore() {
    return store;
  }

  @Override
  public Optional<String> firstLoadRows() {
    return Optional.ofNullable(store.record().chunks())
        .flatMap(chunks -> WarehouseFirstLoad.committedRows(this, chunks));
  }

  @Override
  public void prepareLayout(TableLayout wanted, Consumer<String> warnings) {
    DestinationTable.super.prepareLayout(wanted, warnings);
    if (storedSchema().isPresent()) {
      catalog.admit(name);
    }
    layout = wanted;
  }

  TableLayout layout() {
    return layout;
  }

  @Override
  public TableTransaction begin() {
    transaction = new WarehouseTransaction(this);
    return transaction;
  }

  void endTransaction() {
    transaction = null;
  }

  @Override
  public List<String> statements(ClassifiedRows changes) {
    return changes.writesRows()
        ? List.of(
            "-- One commit then deletes the changed rows from %s, inserts their new versions, and saves the state"
                .formatted(catalog.relation(name).replaceAll("\\R", " ")))
        : List.of();
  }

  @Override
  public boolean hasNewerCommit() {
    return store.hasNewerCommit();
  }
}
