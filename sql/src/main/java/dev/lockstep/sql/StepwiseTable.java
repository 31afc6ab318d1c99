package dev.lockstep.sql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Checkpoint;
import dev.lockstep.merge.Changes;
import dev.lockstep.state.TableState;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table of a database in which DDL commits by itself. A commit therefore runs its DDL before its
 * first write, or after its end.
 *
 * <p>A new table is filled under a hidden name, the state commits with that table's incarnation,
 * and a rename follows. If the process dies before the rename, the next holder of the lock finds
 * the incarnation and makes up for it. Not thread-safe.
 */
final class StepwiseTable extends JdbcTable {
  /**
   * The hidden name of a table that a merge creates. The first load's may hold that merge's rows.
   */
  private final String draft;

  private @Nullable String unpublished;

  /** The hidden table that this commit has made, which a rollback would leave behind. */
  private @Nullable String made;

  private boolean dropsLoad;
  private boolean forgetsTombstones;

  StepwiseTable(WritableCatalog catalog, String name, StateTables stateTables) {
    super(catalog, name, stateTables);
    this.draft = load + "_new";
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
    for (String hidden : List.of(load, draft)) {
      if (catalog.exists(hidden) && isMarked(hidden)) {
        catalog.rename(hidden, name);
      }
    }
    drop(draft);
  }

  private boolean isMarked(String hidden) {
    String incarnation = catalog.incarnation(hidden);
    return records()
        .state()
        .map(TableState::mark)
        .filter(mark -> mark.incarnation().equals(incarnation))
        .isPresent();
  }

  /** Even a DROP that finds nothing needs the privilege, and is sent to replicas. */
  @Override
  void drop(String table) {
    if (catalog.exists(table)) {
      super.drop(table);
    }
  }

  @Override
  public Checkpoint commit(Supplier<Checkpoint> work) {
    try {
      Checkpoint committed = super.commit(() -> prepare(work));
      if (unpublished != null) {
        catalog.rename(unpublished, name);
      }
      if (dropsLoad) {
        drop(load);
      }
      return committed;
    } finally {
      made = null;
      unpublished = null;
      dropsLoad = false;
      forgetsTombstones = false;
    }
  }

  /** A failure here, unlike one of the commit itself, is sure to have left the state as it was. */
  private Checkpoint prepare(Supplier<Checkpoint> work) {
    try {
      Checkpoint checkpoint = work.get();
      emptyTombstones();
      return checkpoint;
    } catch (RuntimeException e) {
      if (made != null) {
        try {
          catalog.engine().execute("ROLLBACK");
          drop(made);
        } catch (LockstepException left) {
          e.addSuppressed(left);
        }
      }
      throw e;
    }
  }

  @Override
  public void create(List<Column> columns) {
    unpublished = draft;
    made = draft;
    drop(draft);
    super.create(columns);
  }

  @Override
  void createLoad(List<Column> columns) {
    made = load;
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

  /** The ALTER commits the state first. One that lists no columns would owe no backfill. */
  @Override
  public void addColumn(Column column) {
    TableState state = records().state().orElse(TableState.NONE);
    if (state.columns().isEmpty()) {
      records()
          .save(Checkpoint.of(state.withColumns(Columns.names(schema().orElseThrow().columns()))));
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
  public void forgetTombstones() {
    forgetsTombstones = true;
  }

  @Override
  public void apply(Changes changes) {
    tombstones.makeRoom(changes);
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
