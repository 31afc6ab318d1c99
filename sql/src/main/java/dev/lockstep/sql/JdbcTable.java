package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Commit;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.Waits;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A table of a destination database. Not thread-safe. */
class JdbcTable implements DestinationTable {
  final WritableCatalog catalog;
  final String name;

  /** The name of the staging table that a first load fills. */
  final String load;

  final TombstoneTable tombstones;
  private final JdbcEngine engine;
  private final StateTables stateTables;
  private final JdbcStateStore records;
  private TableLayout layout = TableLayout.NONE;

  JdbcTable(WritableCatalog catalog, String name, StateTables stateTables) {
    this.catalog = catalog;
    this.engine = catalog.engine();
    this.name = name;
    this.stateTables = stateTables;
    this.records = new JdbcStateStore(catalog, stateTables, name);
    String digest = Digest.of(catalog.foldedName(name));
    this.load = "_lockstep_load_" + digest;
    this.tombstones = new TombstoneTable(catalog, "_lockstep_deleted_" + digest);
  }

  /** Returns the table's current name. A subclass may use a temporary name during a commit. */
  String storedName() {
    return name;
  }

  @Override
  public String location() {
    return catalog.place(name);
  }

  @Override
  public void validate(TableSpec spec) {
    if (spec.options().endpoint(Option.ARCHIVE).isPresent()) {
      catalog.admitArchive(name);
    }
  }

  @Override
  public void awaitDurable() {
    catalog.awaitDurable();
  }

  @Override
  public void lock() {
    Waits.forTable(() -> catalog.tryLock(name));
  }

  @Override
  public Optional<TableSchema> schema() {
    Optional<Catalog.Entry> entry = catalog.find(storedName());
    if (entry.isPresent() && !entry.get().isTable()) {
      throw Errors.refused(
          "The destination's \"%s\" is a view or a similar object, not a table. Set another"
              + " destination_table.",
          name);
    }
    return entry.map(Catalog.Entry::schema);
  }

  @Override
  public String tableId() {
    return catalog.incarnation(storedName());
  }

  @Override
  public String relation() {
    return catalog.relation(storedName());
  }

  @Override
  public boolean isSameTable(String other, SourceEngine reader) {
    return catalog.is(name, other, reader);
  }

  @Override
  public void prepareLayout(TableLayout wanted, Consumer<String> warnings) {
    DestinationTable.super.prepareLayout(wanted, warnings);
    catalog.admit(name, wanted);
    layout = wanted;
  }

  @Override
  public List<String> rowAddress(TableSchema schema, List<String> key) {
    List<String> own = catalog.rowAddress(storedName(), schema.columns());
    if (own.isEmpty() && key.isEmpty()) {
      throw JdbcFirstLoadTable.rowIdIsShadowed();
    }
    return own.isEmpty() ? Sql.each(key, engine.dialect()::quote) : own;
  }

  @Override
  public Optional<String> tombstones() {
    return tombstones.relation();
  }

  @Override
  public JdbcStateStore stateStore() {
    return records;
  }

  @Override
  public FirstLoadTable firstLoadTable() {
    return new JdbcFirstLoadTable(catalog, load, this);
  }

  void publishLoad(List<String> key) {
    catalog.publish(load, name, key);
  }

  void createLoad(List<Column> columns) {
    drop(load);
    catalog.createHidden(load, columns);
  }

  void dropLoad() {
    drop(load);
  }

  void drop(String table) {
    catalog.dropIfExists(table);
  }

  @Override
  public Commit commit(Supplier<Commit> work) {
    stateTables.ensure();
    return engine.transaction(() -> records.saving(work));
  }

  @Override
  public void create(List<Column> columns) {
    catalog.create(storedName(), columns, layout.key());
  }

  @Override
  public void addPrimaryKey(List<String> key) {
    if (!key.isEmpty()) {
      catalog.addPrimaryKey(storedName(), key);
    }
  }

  @Override
  public void addColumn(Column column) {
    alter(
        () -> catalog.addColumn(storedName(), column),
        column,
        "add it yourself, or leave it out with exclude_columns");
  }

  @Override
  public void widenColumn(Column column) {
    alter(
        () -> catalog.widen(name, column),
        column,
        "drop the view or index that depends on it, and run again. If it is a primary key that the engine cannot change, recreate the table with that type");
  }

  @Override
  public void dropColumn(Column column) {
    try {
      engine.execute(
          "ALTER TABLE " + relation() + " DROP COLUMN " + engine.dialect().quote(column));
    } catch (LockstepException e) {
      throw Errors.withDetail(
          e,
          "The source no longer has the column \"%s\": drop the view or index that depends on it, or change on_schema_change."
              .formatted(column.name()));
    }
  }

  private void alter(Runnable change, Column column, String nextStep) {
    try {
      change.run();
    } catch (LockstepException e) {
      throw Errors.withDetail(
          e,
          "The source needs the column \"%s\" to be %s: %s."
              .formatted(column.name(), column.type(), nextStep));
    }
  }

  @Override
  public void apply(ClassifiedRows changes) {
    new SelfReferences(catalog, storedName(), changes).write();
    tombstones.update(changes);
  }

  @Override
  public List<String> statements(ClassifiedRows changes) {
    return new ChangeWriter(catalog, name, changes, ChangeWriter.Updates.BY_ADDRESS).statements();
  }

  @Override
  public Optional<ExternalWriteCount> externalWrites() {
    long rows = catalog.rowsWrittenAfter(name, records.stateRow());
    return rows == 0 ? Optional.empty() : Optional.of(new ExternalWriteCount(rows, "row"));
  }

  @Override
  public void clearTombstones() {
    tombstones.drop();
  }
}
