package dev.lockstep.sql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Commit;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.state.TableState;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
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

  private @Nullable String unpublished;

  /** The temporary table that this commit created. A rollback does not drop it. */
  private @Nullable String createdTable;

  private boolean dropsLoad;
  private boolean forgetsTombstones;

  NonTransactionalDdlTable(WritableCatalog catalog, String name, StateTables stateTables) {
    super(catalog, name, stateTables);
    this.pendingName = load + "_new";
  }

  @Override
  String storedName() {
    return requireNonNullElse(unpublished, name);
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

  @Override
  public Commit commit(Supplier<Commit> work) {
    try {
      Commit committed = super.commit(() -> prepare(work));
      if (unpublished != null) {
        catalog.rename(unpublished, name);
      }
      if (dropsLoad) {
        drop(load);
      }
      return committed;
    } finally {
      createdTable = null;
      unpublished = null;
      dropsLoad = false;
      forgetsTombstones = false;
    }
  }

  /**
   * Runs the work before COMMIT, and drops the table that it created if it fails. That is safe only
   * here: after a failed COMMIT, the state may already refer to the table.
   */
  private Commit prepare(Supplier<Commit> work) {
    try {
      Commit commit = work.get();
      emptyTombstones();
      return commit;
    } catch (RuntimeException e) {
      if (createdTable != null) {
        try {
          catalog.engine().execute("ROLLBACK");
          drop(createdTable);
        } catch (LockstepException left) {
          e.addSuppressed(left);
        }
      }
      throw e;
    }
  }

  @Override
  public void create(List<Column> columns) {
    unpublished = pendingName;
    createdTable = pendingName;
    drop(pendingName);
    super.create(columns);
  }

  @Override
  void createLoad(List<Column> columns) {
    createdTable = load;
    super.createLoad(columns);
  }

  @Override
  void publishLoad(List<String> key) {
    catalog.addPrimaryKey(load, key);
    unpublished = load;
  }

  @Override
  void dropLoad() {
    dropsLoad = true;
  }

  /**
   * MySQL commits on ALTER. If the state lists no columns, save the current ones first, so that
   * after a crash the next run sees that the new column still needs a backfill.
   */
  @Override
  public void addColumn(Column column) {
    TableState state = stateStore().state().orElse(TableState.NONE);
    if (state.columns().isEmpty()) {
      stateStore()
          .save(Commit.of(state.withColumns(Columns.names(schema().orElseThrow().columns()))));
    }
    super.addColumn(column);
  }

  @Override
  public Optional<String> tombstones() {
    return forgetsTombstones
        ? Optional.empty()
        : super.tombstones().filter(relation -> catalog.engine().exists(relation, "1 = 1"));
  }

  @Override
  public void clearTombstones() {
    forgetsTombstones = true;
  }

  @Override
  public void apply(ClassifiedRows changes) {
    tombstones.ensureColumns(changes);
    emptyTombstones();
    super.apply(changes);
  }

  private void emptyTombstones() {
    if (forgetsTombstones) {
      tombstones
          .relation()
          .ifPresent(relation -> catalog.engine().write(List.of("DELETE FROM " + relation)));
    }
    forgetsTombstones = false;
  }
}
