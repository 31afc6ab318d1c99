package dev.lockstep.sql;

import dev.lockstep.connector.Commit;
import dev.lockstep.connector.SchemaUpdate;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.state.LoadProgress;
import dev.lockstep.state.TableState;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A destination table in a database where DDL commits the open transaction, such as MySQL. To keep
 * a commit atomic, its DDL runs either before its first write or after COMMIT.
 *
 * <p>A new table is filled under a temporary name. The state is committed with that table's id, and
 * then the table is renamed. If the process dies before the rename, the next run that takes the
 * lock finds the table with that id and renames it. Not thread-safe.
 */
final class NonTransactionalDdlTable extends JdbcTable {
  /**
   * The temporary name of a table that a merge creates. It differs from the first load's staging
   * table, which may hold the input of that merge.
   */
  private final String pendingName;

  private @Nullable Transaction transaction;

  NonTransactionalDdlTable(WritableCatalog catalog, String name, StateTables stateTables) {
    super(catalog, name, stateTables);
    this.pendingName = load + "_new";
  }

  @Override
  String storedName() {
    return transaction == null ? name : transaction.storedName;
  }

  @Override
  public void lock() {
    super.lock();
    if (catalog.exists(name)) {
      return;
    }
    for (String hidden : List.of(load, pendingName)) {
      if (catalog.exists(hidden) && isNamedByState(hidden)) {
        catalog.rename(hidden, name);
      }
    }
    drop(pendingName);
  }

  private boolean isNamedByState(String hidden) {
    String incarnation = catalog.incarnation(hidden);
    return stateStore()
        .state()
        .map(TableState::fingerprint)
        .filter(fingerprint -> fingerprint.tableId().equals(incarnation))
        .isPresent();
  }

  /** Checks first, because even DROP TABLE IF EXISTS needs the privilege and is replicated. */
  @Override
  void drop(String table) {
    if (catalog.exists(table)) {
      super.drop(table);
    }
  }

  /** Counts the rows, because a writer that lost a race may have recreated the table by then. */
  @Override
  public Optional<String> firstLoadRows() {
    Optional<Long> loaded = stateStore().state().map(TableState::load).map(LoadProgress::rows);
    return super.firstLoadRows()
        .filter(
            rows ->
                loaded.isEmpty()
                    || loaded.get() == catalog.engine().count("SELECT count(*) FROM " + rows));
  }

  @Override
  public Optional<String> tombstones() {
    return transaction != null && transaction.clearsTombstones
        ? Optional.empty()
        : super.tombstones().filter(relation -> catalog.engine().exists(relation, "1 = 1"));
  }

  @Override
  JdbcTransaction newTransaction() {
    transaction = new Transaction();
    return transaction;
  }

  private final class Transaction extends JdbcTransaction {
    /** The name under which the table's rows are until the commit. */
    private String storedName = name;

    /** The temporary table that this transaction created. A rollback does not drop it. */
    private @Nullable String createdTable;

    private boolean dropsLoad;
    private boolean clearsTombstones;

    Transaction() {
      super(NonTransactionalDdlTable.this);
    }

    @Override
    public void create(List<Column> columns) {
      storedName = pendingName;
      createdTable = pendingName;
      drop(pendingName);
      super.create(columns);
    }

    /**
     * MySQL commits on ALTER. If the state lists no columns, save the current ones first, so that
     * after a crash the next run sees that a new column still needs a backfill.
     */
    @Override
    public void alter(SchemaUpdate update) {
      if (!update.added().isEmpty()) {
        TableState state = stateStore().state().orElse(TableState.NONE);
        if (state.columns().isEmpty()) {
          commitStateFirst(state.withColumns(Columns.names(schema().orElseThrow().columns())));
        }
      }
      super.alter(update);
    }

    @Override
    public void apply(ClassifiedRows changes) {
      tombstones.ensureColumns(changes);
      emptyTombstones();
      super.apply(changes);
    }

    @Override
    void createLoad(List<Column> columns) {
      createdTable = load;
      super.createLoad(columns);
    }

    @Override
    void publishLoad(List<String> key) {
      catalog.addPrimaryKey(load, key);
      storedName = load;
    }

    @Override
    void dropLoad() {
      dropsLoad = true;
    }

    @Override
    public void clearTombstones() {
      clearsTombstones = true;
    }

    private void emptyTombstones() {
      if (clearsTombstones) {
        tombstones
            .relation()
            .ifPresent(relation -> catalog.engine().write(List.of("DELETE FROM " + relation)));
      }
      clearsTombstones = false;
    }

    @Override
    public void commit(Commit commit) {
      emptyTombstones();
      // Even if COMMIT fails, the state may refer to the new table, so it must not be dropped.
      createdTable = null;
      super.commit(commit);
      if (!storedName.equals(name)) {
        catalog.rename(storedName, name);
        storedName = name;
      }
      if (dropsLoad) {
        drop(load);
      }
    }

    @Override
    public void close() {
      transaction = null;
      super.close();
      // A writer that won the race may have put a table of its own under that name.
      if (createdTable != null && !hasNewerCommit()) {
        drop(createdTable);
      }
      createdTable = null;
    }
  }
}
