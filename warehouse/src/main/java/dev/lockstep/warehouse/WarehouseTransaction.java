package dev.lockstep.warehouse;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Commit;
import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.connector.SchemaUpdate;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.RowChanges;
import dev.lockstep.merge.Tombstones;
import dev.lockstep.state.Fingerprint;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects a commit, and sends it at once at the end, so that no transaction is open in the
 * warehouse while Lockstep works. Only changes to columns happen earlier. Not thread-safe.
 */
final class WarehouseTransaction implements TableTransaction {
  private final WarehouseTable table;
  private final WarehouseEngine engine;
  private final WarehouseCatalog catalog;
  private final WarehouseStateStore store;
  private final WarehouseFirstLoad firstLoad;

  /** The side tables that this transaction made, until a commit may refer to them. */
  private final List<String> uncommitted = new ArrayList<>();

  private @Nullable List<Column> newColumns;
  private List<String> newKey = List.of();
  private RowWrites writes = RowWrites.NONE;
  private @Nullable String ledger;
  private @Nullable String tombstones;
  private boolean hasAltered;

  WarehouseTransaction(WarehouseTable table) {
    this.table = table;
    this.engine = table.engine;
    this.catalog = table.catalog;
    this.store = table.stateStore();
    this.ledger = store.record().ledger();
    this.tombstones = store.record().tombstones();
    this.firstLoad = new WarehouseFirstLoad(table, this);
  }

  Optional<List<Column>> newColumns() {
    return Optional.ofNullable(newColumns);
  }

  RowWrites writes() {
    return writes;
  }

  @Nullable String tombstones() {
    return tombstones;
  }

  /** Returns the name for a side table that the caller creates now. */
  String newSideTable(String kind) {
    engine.cache().stop();
    String name = store.sideTables().newName(kind, store.record());
    uncommitted.add(name);
    return name;
  }

  @Override
  public void create(List<Column> columns) {
    newColumns = columns;
  }

  @Override
  public void addPrimaryKey(List<String> key) {
    newKey = key;
  }

  /**
   * If the state lists no columns, the current ones are saved first, so that after a crash the next
   * run sees that a new column still needs a backfill.
   */
  @Override
  public void alter(SchemaUpdate update) {
    TableState state = store.record().state();
    if (!update.added().isEmpty() && state.columns().isEmpty()) {
      send(
          next(state.withColumns(Columns.names(table.schema().orElseThrow().columns()))),
          RowWrites.NONE);
    }
    update.added().forEach(column -> changeColumn(() -> catalog.addColumn(table.name, column)));
    update.widened().forEach(column -> changeColumn(() -> catalog.widen(table.name, column)));
    update.dropped().forEach(column -> changeColumn(() -> catalog.dropColumn(table.name, column)));
  }

  @Override
  public void renameColumn(String from, String to) {
    changeColumn(() -> catalog.renameColumn(table.name, from, to));
  }

  private void changeColumn(Runnable ddl) {
    if (!hasAltered) {
      store.requireCurrent();
    }
    catalog.confirmMatches(table.name);
    hasAltered = true;
    engine.cache().stop();
    table.forgetSchema();
    ddl.run();
  }

  @Override
  public void apply(ClassifiedRows changes) {
    if (changes.count(Action.INSERT) + changes.count(RowChanges.CHANGE_STORED_ROW) > 0) {
      write(new WritePlanner(engine, catalog, table.name, changes, now(changes.rules())).prepare());
    }
    Tombstones.after(engine, changes)
        .ifPresent(
            query -> {
              tombstones = newSideTable("deleted");
              catalog.createAs(tombstones, query);
            });
  }

  void write(RowWrites rows) {
    if (writes.changesRows()) {
      throw new IllegalStateException("A transaction writes rows only once");
    }
    engine.cache().stop();
    writes = rows;
  }

  /** The rows are read before the commit as they will be after it, so its time is fixed now. */
  private String now(MergeRules rules) {
    Dialect dialect = engine.dialect();
    ColumnType instant = dialect.type(Kind.TIMESTAMPTZ);
    if (!rules.keepsHistory() && rules.audit().isEmpty()) {
      return instant.cast("NULL");
    }
    String time =
        engine
            .query("SELECT " + dialect.asText(instant.cast(catalog.now()), instant))
            .get(0)
            .text(0);
    return dialect.fromText(dialect.literal(time), instant);
  }

  @Override
  public FirstLoadTable firstLoadTable() {
    return firstLoad;
  }

  @Override
  public void clearTombstones() {
    tombstones = null;
  }

  @Override
  public void clearLoadedFiles() {
    ledger = null;
  }

  private CommitRecord next(TableState state) {
    return new CommitRecord(
        store.record().revision() + 1, state, ledger, tombstones, firstLoad.chunks());
  }

  @Override
  public void commit(Commit commit) {
    catalog.confirmMatches(table.name);
    saveLedger(commit.files());
    if (changesOnlyState(commit.state()) && new IdleSync(store, engine.cache()).finish(commit)) {
      return;
    }
    engine.cache().stop();
    RunRecord run = commit.run();
    List<RowWrites.OtherInsert> others = new ArrayList<>(engine.heldInserts());
    List<RowWrites.OtherInsert> entry = run == null ? List.of() : store.log().inserts(run);
    // A long entry, such as a repair's list of keys, could make the commit too long to send.
    boolean isShort = entry.size() <= 1;
    others.addAll(isShort ? entry : List.of());
    CommitRecord next = next(newColumns == null ? commit.state() : createTable(commit.state()));
    send(next, writes.withOthers(others));
    try {
      if (!isShort) {
        entry.forEach(part -> catalog.engine().execute(part.sql()));
      }
      store.sideTables().dropUnused(next);
    } catch (LockstepException ignored) {
      // The commit stands. The next one drops the side tables.
    }
  }

  private void saveLedger(List<SourceFile> files) {
    if (files.isEmpty()
        || (ledger != null && Set.copyOf(files).equals(Set.copyOf(store.files())))) {
      return;
    }
    ledger = newSideTable("files");
    catalog.create(ledger, store.ledgerColumns(), TableLayout.NONE);
    engine.upload(
        catalog.relation(ledger),
        store.ledgerColumns(),
        BufferedRows.ofTexts(
            files.stream()
                .map(SourceFile::toStored)
                .map(file -> List.of(file.name(), file.stamp(), file.digest()))
                .toList()));
  }

  /** A held INSERT is for rows that were just read, which a new state says were dealt with. */
  private boolean changesOnlyState(TableState state) {
    CommitRecord base = store.record();
    return store.head().isPresent()
        && newColumns == null
        && !hasAltered
        && !writes.changesRows()
        && (engine.heldInserts().isEmpty() || state.equals(base.state()))
        && Objects.equals(ledger, base.ledger())
        && Objects.equals(tombstones, base.tombstones())
        && Objects.equals(firstLoad.chunks(), base.chunks());
  }

  /** Creates the table just before its rows are committed, and returns the state with its id. */
  private TableState createTable(TableState state) {
    store.requireCurrent();
    catalog.ensureSchema();
    String id;
    try {
      id =
          catalog.createTarget(
              table.name,
              requireNonNull(newColumns),
              new TableLayout(newKey, table.layout().order(), List.of(), Map.of()));
    } catch (LockstepException e) {
      throw catalog.exists(table.name) ? TableTransaction.conflict() : e;
    }
    table.forgetSchema();
    Fingerprint fingerprint = state.fingerprint();
    return fingerprint == null ? state : state.withFingerprint(fingerprint.withTableId(id));
  }

  private void send(CommitRecord next, RowWrites rows) {
    Commits.Head head = next.toHead();
    // Even a commit that fails may still be running. The next commit drops its side tables.
    uncommitted.clear();
    try {
      catalog.commits().commit(table.name, store.head(), head, rows);
    } catch (LockstepException e) {
      if (!wasCommitted(head, e)) {
        throw e;
      }
    }
    store.committed(head, next);
    try {
      catalog.commits().finish(table.name);
    } catch (LockstepException e) {
      // The commit stands, and the next run finishes it, unless the user has to step in.
      if (e.kind() == LockstepException.Kind.REFUSED) {
        throw e;
      }
    }
  }

  /**
   * Reads in a new session whether a commit went through although its reply was lost. If it has not
   * yet, either it or the next attempt's will find that the head has changed.
   */
  private boolean wasCommitted(Commits.Head sent, LockstepException failure) {
    try {
      WarehouseCatalog again = table.reopen.get();
      Session session = again.engine();
      try (session) {
        return again
            .commits()
            .head(table.name)
            .map(Commits.Head::id)
            .equals(Optional.of(sent.id()));
      }
    } catch (LockstepException unknown) {
      failure.addSuppressed(unknown);
      return false;
    }
  }

  @Override
  public void close() {
    table.endTransaction();
    engine.heldInserts().clear();
    try {
      uncommitted.forEach(catalog::drop);
    } catch (LockstepException ignored) {
      // The next commit drops them.
    }
    uncommitted.clear();
  }
}
