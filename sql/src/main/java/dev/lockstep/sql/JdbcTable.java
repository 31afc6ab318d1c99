package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.HiddenTable;
import dev.lockstep.connector.TableRecords;
import dev.lockstep.connector.Waiting;
import dev.lockstep.merge.Changes;
import dev.lockstep.sync.ForeignWrites;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A table of a destination database. Not thread-safe. */
final class JdbcTable implements DestinationTable {
  private final WritableCatalog catalog;
  private final JdbcEngine engine;
  private final String name;
  private final StateTables stateTables;
  private final JdbcRecords records;
  private final JdbcHiddenTable hidden;
  private final TombstoneTable tombstones;

  JdbcTable(WritableCatalog catalog, String name, StateTables stateTables) {
    this.catalog = catalog;
    this.engine = catalog.engine();
    this.name = name;
    this.stateTables = stateTables;
    this.records = new JdbcRecords(catalog, stateTables, name);
    String digest = Digest.of(engine.dialect().foldedName(name));
    this.hidden = new JdbcHiddenTable(catalog, "_lockstep_load_" + digest, name);
    this.tombstones = new TombstoneTable(catalog, "_lockstep_deleted_" + digest);
  }

  @Override
  public String place() {
    return catalog.place(name);
  }

  @Override
  public void lock() {
    Waiting.forTable(() -> catalog.tryLock(name));
  }

  @Override
  public Optional<TableSchema> schema() {
    Optional<Catalog.Entry> entry = catalog.find(name);
    if (entry.isPresent() && !entry.get().isTable()) {
      throw Errors.refused(
          "The destination's \"%s\" is a view or the like, not a table. Set another"
              + " destination_table.",
          name);
    }
    return entry.map(Catalog.Entry::schema);
  }

  @Override
  public String incarnation() {
    return catalog.incarnation(name);
  }

  @Override
  public String relation() {
    return catalog.relation(name);
  }

  @Override
  public boolean is(String other, Engine reader) {
    Dialect dialect = engine.dialect();
    return reader.equals(engine)
        && dialect.foldedName(other).equals(dialect.foldedName(relation()));
  }

  @Override
  public List<String> rowAddress(TableSchema schema, List<String> key) {
    List<String> own = catalog.rowAddress(schema.columns());
    if (own.isEmpty() && key.isEmpty()) {
      throw JdbcHiddenTable.hiddenAddress();
    }
    return own.isEmpty() ? Sql.each(key, engine.dialect()::quote) : own;
  }

  @Override
  public Optional<String> tombstones() {
    return tombstones.relation();
  }

  @Override
  public TableRecords records() {
    return records;
  }

  @Override
  public HiddenTable hidden() {
    return hidden;
  }

  @Override
  public Checkpoint commit(Supplier<Checkpoint> work) {
    stateTables.ensure();
    return engine.transaction(
        () -> {
          Checkpoint checkpoint = work.get();
          records.save(checkpoint);
          return checkpoint;
        });
  }

  @Override
  public void create(List<Column> columns) {
    engine.createTable(relation(), columns);
  }

  @Override
  public void addPrimaryKey(List<String> key) {
    if (!key.isEmpty()) {
      catalog.addPrimaryKey(name, key);
    }
  }

  @Override
  public void addColumn(Column column) {
    alter("ADD COLUMN %s %s", column, "add it yourself, or leave it out with exclude_columns");
  }

  @Override
  public void widenColumn(Column column) {
    alter(
        "ALTER COLUMN %s TYPE %s",
        column,
        "drop the view or index that is in the way, and run again. If it is a DuckDB table's primary key, make the table anew with that type");
  }

  @Override
  public void dropColumn(Column column) {
    try {
      engine.execute(
          "ALTER TABLE " + relation() + " DROP COLUMN " + engine.dialect().quote(column));
    } catch (LockstepException e) {
      throw Errors.explain(
          e,
          "The source has lost the column \"%s\": drop the view or index that is in the way, or change on_schema_change."
              .formatted(column.name()));
    }
  }

  private void alter(String change, Column column, String nextStep) {
    try {
      engine.execute(
          "ALTER TABLE "
              + relation()
              + " "
              + change.formatted(engine.dialect().quote(column), column.type()));
    } catch (LockstepException e) {
      throw Errors.explain(
          e,
          "The source needs the column \"%s\" to be %s: %s."
              .formatted(column.name(), column.type(), nextStep));
    }
  }

  @Override
  public void apply(Changes changes) {
    new ChangeWriter(catalog, name, changes).write();
    tombstones.update(changes);
  }

  @Override
  public List<String> statements(Changes changes) {
    return new ChangeWriter(catalog, name, changes).statements();
  }

  @Override
  public Optional<ForeignWrites> foreignWrites() {
    long rows = catalog.rowsWrittenAfter(name, records.stateRow());
    return rows == 0 ? Optional.empty() : Optional.of(new ForeignWrites(rows, "row"));
  }

  @Override
  public void forgetTombstones() {
    tombstones.drop();
  }
}
