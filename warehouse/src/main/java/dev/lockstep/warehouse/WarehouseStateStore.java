package dev.lockstep.warehouse;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.connector.StateStore;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.engine.Row;
import dev.lockstep.state.StateFormat;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's state, as its handle first read or last committed it. Not thread-safe. */
final class WarehouseStateStore implements StateStore {
  private final WarehouseCatalog catalog;
  private final Commits commits;
  private final String table;
  private final SideTables sideTables;
  private final RunLog log;
  private boolean hasRead;
  private Optional<Commits.Head> head = Optional.empty();
  private @Nullable CommitRecord record;
  private @Nullable List<SourceFile> files;

  WarehouseStateStore(WarehouseCatalog catalog, String table) {
    this.catalog = catalog;
    this.commits = catalog.commits();
    this.table = table;
    this.sideTables = new SideTables(catalog, table);
    this.log = new RunLog(catalog, table);
  }

  SideTables sideTables() {
    return sideTables;
  }

  RunLog log() {
    return log;
  }

  Optional<Commits.Head> head() {
    if (!hasRead) {
      head = commits.head(table);
      hasRead = true;
    }
    return head;
  }

  /** Returns the newest commit, with the position that later syncs have noted for it. */
  CommitRecord record() {
    if (record == null) {
      record = head().map(found -> CommitRecord.of(found, this::note)).orElse(CommitRecord.NONE);
    }
    return record;
  }

  boolean hasNewerCommit() {
    return !head().map(Commits.Head::id).equals(commits.head(table).map(Commits.Head::id));
  }

  /** A commit checks this too, but no rollback undoes DDL or a note. */
  void requireCurrent() {
    if (hasNewerCommit()) {
      throw TableTransaction.conflict();
    }
  }

  void committed(Commits.Head newHead, CommitRecord newRecord) {
    if (!Objects.equals(record().ledger(), newRecord.ledger())) {
      files = null;
    }
    head = Optional.of(newHead);
    record = newRecord;
  }

  @Override
  public Optional<TableState> state() {
    return head().map(found -> record().state());
  }

  /** The columns of a side table that lists files. */
  List<Column> ledgerColumns() {
    ColumnType text = catalog.engine().dialect().type(Kind.TEXT);
    return Stream.of("name", "stamp", "digest").map(name -> new Column(name, text)).toList();
  }

  @Override
  public List<SourceFile> files() {
    String ledger = record().ledger();
    if (files == null) {
      List<Row> rows =
          ledger == null ? List.of() : catalog.rowsOf(existing(ledger), ledgerColumns());
      files =
          StateFormat.parseOrReportDamage(
              () ->
                  rows.stream()
                      .map(row -> new SourceFile.Stored(row.text(0), row.text(1), row.text(2)))
                      .map(SourceFile::fromStored)
                      .toList(),
              "Run \"lockstep state reset\" for this table");
    }
    return files;
  }

  /** Returns the name of a side table of the commit, or throws if it is gone. */
  String existing(String sideTable) {
    if (catalog.exists(sideTable)) {
      return sideTable;
    }
    throw hasNewerCommit()
        ? TableTransaction.conflict()
        : Errors.refused(
            "%s, which holds a part of this table's state, is missing. Restore it, or run \"lockstep state reset\" for this table.",
            sideTables.relation(sideTable));
  }

  @Override
  public List<SyncResult> runs(int limit) {
    return log.runs(limit);
  }

  @Override
  public List<TableCheck> checks(int limit) {
    return log.checks(limit);
  }

  /** Reads the note anew, since any sync may replace it without a commit. */
  Note note() {
    return Note.parse(head().isEmpty() ? "" : commits.note(table));
  }

  /** Returns false, and saves nothing, if the note is too long. */
  boolean save(Note note) {
    String text = note.text();
    if (text.length() > Note.MOST_LENGTH) {
      return false;
    }
    commits.saveNote(table, text);
    record = head().map(found -> CommitRecord.of(found, () -> note)).orElse(null);
    return true;
  }

  @Override
  public void noteSuccess(SyncResult run) {
    if (head().isPresent() && !save(note().withRun(run))) {
      log.add(run);
    }
  }

  @Override
  public Optional<SyncResult> notedSuccess() {
    return note().lastSuccess();
  }

  @Override
  public void trimHistory(int syncs) {
    log.trim(syncs);
  }

  @Override
  public void clearHistory() {
    log.clear();
    if (head().isPresent()) {
      save(note().withoutHistory());
    }
  }

  @Override
  public void logCheck(TableCheck check) {
    if (state().isPresent()) {
      log.add(check);
    }
  }

  @Override
  public void logFailure(SyncResult run) {
    if (state().isPresent()) {
      log.add(run);
    }
  }
}
