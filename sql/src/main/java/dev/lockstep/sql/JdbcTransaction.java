package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Commit;
import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.connector.SchemaUpdate;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An open database transaction on a {@link JdbcTable}. Not thread-safe. */
class JdbcTransaction implements TableTransaction {
  final JdbcTable table;
  final WritableCatalog catalog;
  private boolean clearsLoadedFiles;
  private boolean renamesColumns;
  private Consumer<TableChanges> rowWriter = this::writeAlone;
  private UnaryOperator<LockstepException> explain = UnaryOperator.identity();
  private @Nullable String newState;
  private boolean open = true;

  JdbcTransaction(JdbcTable table) {
    this.table = table;
    this.catalog = table.catalog;
  }

  @Override
  public void create(List<Column> columns) {
    catalog.create(table.storedName(), columns, table.layout().key());
  }

  @Override
  public void addPrimaryKey(List<String> key) {
    if (!key.isEmpty()) {
      catalog.addPrimaryKey(table.storedName(), key);
    }
  }

  @Override
  public void alter(SchemaUpdate update) {
    for (Column column : update.added()) {
      explainFailure(
          () -> catalog.addColumn(table.storedName(), column),
          "The source needs the column \"%s\" to be %s: add it yourself, or leave it out with exclude_columns."
              .formatted(column.name(), column.type()));
    }
    for (Column column : update.widened()) {
      explainFailure(
          () -> catalog.widen(table.name, column),
          "The source needs the column \"%s\" to be %s: drop the view or index that depends on it, and run again. If it is a primary key that the engine cannot change, recreate the table with that type."
              .formatted(column.name(), column.type()));
    }
    for (Column column : update.dropped()) {
      explainFailure(
          () -> dropColumn(column),
          "The source no longer has the column \"%s\": drop the view or index that depends on it, or change on_schema_change."
              .formatted(column.name()));
    }
  }

  @Override
  public void renameColumn(String from, String to) {
    Dialect dialect = catalog.engine().dialect();
    explainFailure(
        () ->
            catalog
                .engine()
                .execute(
                    "ALTER TABLE %s RENAME COLUMN %s TO %s"
                        .formatted(table.relation(), dialect.quote(from), dialect.quote(to))),
        "rename needs \"%s\" to become \"%s\": drop what depends on the column, or rename it yourself."
            .formatted(from, to));
    renamesColumns = true;
  }

  private void dropColumn(Column column) {
    JdbcEngine engine = catalog.engine();
    engine.execute(
        "ALTER TABLE " + table.relation() + " DROP COLUMN " + engine.dialect().quote(column));
  }

  private static void explainFailure(Runnable change, String explanation) {
    try {
      change.run();
    } catch (LockstepException e) {
      throw Errors.withDetail(e, explanation);
    }
  }

  /**
   * Makes this a part of a {@link JointCommit}, which then commits or rolls back.
   *
   * @param writer takes the changes, and returns once they are written
   */
  final void join(Consumer<TableChanges> writer) {
    rowWriter = writer;
    open = false;
  }

  @Override
  public void apply(ClassifiedRows changes) {
    rowWriter.accept(table.changes(changes));
    updateTombstones(changes);
  }

  private void writeAlone(TableChanges changes) {
    RelatedRows rows = new RelatedRows(List.of(changes), table.foreignKeys);
    explain = rows::explain;
    rows.write();
  }

  void updateTombstones(ClassifiedRows changes) {
    table.tombstones.update(changes);
  }

  @Override
  public FirstLoadTable firstLoadTable() {
    return catalog.firstLoadTable(
        table.hidden::load, table.name, new JdbcFirstLoadTable(catalog, table.hidden, this));
  }

  void createLoad(List<Column> columns) {
    String load = table.hidden.newLoad();
    table.drop(load);
    catalog.createHidden(load, columns);
  }

  void publishLoad(List<String> key) {
    catalog.publish(table.hidden.load(), table.name, key);
  }

  void dropLoad() {
    table.drop(table.hidden.load());
  }

  @Override
  public void clearTombstones() {
    table.tombstones.drop();
  }

  /** The DELETE waits for {@link #commit}, because later DDL would commit it too early in MySQL. */
  @Override
  public void clearLoadedFiles() {
    clearsLoadedFiles = true;
  }

  /** True once COMMIT may have been sent for a new state, whether or not an answer came. */
  final boolean sentNewState() {
    return newState != null;
  }

  @Override
  public final void commit(Commit commit) {
    save(commit);
    catalog.engine().commit(explain);
    open = false;
    committed();
  }

  /** Writes the state and the records of a commit. */
  void save(Commit commit) {
    JdbcStateStore store = table.stateStore();
    if (commit.isIdle() && !clearsLoadedFiles && store.holds(commit)) {
      return;
    }
    String state = writeState(commit.state());
    if (clearsLoadedFiles) {
      store.clearLoadedFiles();
    }
    store.saveFilesAndRun(commit);
    newState = state;
  }

  /** Called once the database has confirmed the commit. */
  void committed() {
    if (renamesColumns) {
      table.foreignKeys.clear();
    }
    if (newState != null) {
      table.stateStore().stateRow().committed(newState);
    }
  }

  /** Commits a state before anything else is written, and keeps the transaction open. */
  void commitStateFirst(TableState state) {
    String text = writeState(state);
    catalog.engine().commit();
    table.stateStore().stateRow().committed(text);
    catalog.engine().beginTransaction();
  }

  private String writeState(TableState state) {
    try {
      return table.stateStore().stateRow().write(state);
    } catch (LockstepException e) {
      throw lostRace(e) ? TableTransaction.conflict() : e;
    }
  }

  /** Each database has its own error for a duplicate key, so look for the other writer's state. */
  private boolean lostRace(LockstepException failure) {
    try {
      rollback();
      return table.hasNewerCommit();
    } catch (LockstepException unknown) {
      failure.addSuppressed(unknown);
      return false;
    }
  }

  @Override
  public void close() {
    rollback();
  }

  private void rollback() {
    if (open) {
      open = false;
      catalog.engine().rollback();
    }
  }
}
