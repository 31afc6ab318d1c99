package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.CountedSql;
import dev.lockstep.warehouse.RowWrites;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Keeps each target's head in {@link CommitTables}, and replaces it by a {@link CommitAttempt}. */
final class SwapCommits implements Commits {
  private record NewTable(String definition, String id) {}

  private final ClickHouseCatalog catalog;
  private final ClickHouseSession session;
  private final Map<String, NewTable> toCreate = new HashMap<>();

  /**
   * The last look at each target's tables, for what need not be newer than the head that was read.
   */
  private final Map<String, CommitTables> lastSeen = new HashMap<>();

  SwapCommits(ClickHouseCatalog catalog) {
    this.catalog = catalog;
    this.session = catalog.engine();
  }

  @Override
  public List<String> tables() {
    return CommitTables.targets(catalog).stream().filter(table -> head(table).isPresent()).toList();
  }

  @Override
  public Optional<Head> head(String table) {
    lastSeen.remove(table);
    return seen(table).head();
  }

  private CommitTables seen(String table) {
    return lastSeen.computeIfAbsent(table, name -> new CommitTables(catalog, name));
  }

  private CommitAttempt attempt(String table, Optional<Head> base, Optional<Head> next) {
    CommitTables before = seen(table);
    lastSeen.remove(table);
    return new CommitAttempt(catalog, table, before, base, next);
  }

  String tableId(String table) {
    CommitTables tables = seen(table);
    return tables.tableId(tables.targetUuid().orElseThrow(TableTransaction::conflict));
  }

  /** Returns the id that the table will have. */
  String createWithNextCommit(String table, String definition) {
    NewTable created = new NewTable(definition, UUID.randomUUID().toString());
    toCreate.put(table, created);
    return created.id;
  }

  @Override
  public void finish(String table) {
    CommitTables tables = seen(table);
    if (!tables.isTidy()) {
      lastSeen.remove(table);
      new Settlement(catalog, table).finishSwapped(tables);
    }
  }

  @Override
  public void commit(String table, Optional<Head> base, Head next, RowWrites rows) {
    NewTable created = toCreate.remove(table);
    CommitAttempt attempt = attempt(table, base, Optional.of(next));
    if (created != null) {
      attempt.run(
          () -> {
            attempt.createCopy(created.definition);
            insert(attempt, rows);
            attempt.publish(created.id);
          });
    } else if (rows.changesRows()) {
      attempt.run(() -> changeCopy(attempt, table, rows));
    } else {
      attempt.run(attempt::saveState);
      rows.others().forEach(insert -> session.execute(insert.sql()));
    }
  }

  private void changeCopy(CommitAttempt attempt, String table, RowWrites rows) {
    // This comes first, so that the swap notices an ALTER that the copy lacks.
    StoredTable original = attempt.original();
    CopiedTable copied = CopiedTable.of(original, catalog.count(table, "1"));
    attempt.createCopy(" AS " + catalog.relation(table));
    attempt.durably(
        original,
        () -> {
          attempt.link(attempt.copy(), catalog.relation(table));
          if (rows.deletion() != null) {
            delete(attempt, original, copied.rows(), rows.deletion());
          }
          insert(attempt, rows);
        });
    attempt.swap(copied);
  }

  private void delete(
      CommitAttempt attempt, StoredTable original, long rowsBefore, RowWrites.Deletion deletion) {
    String condition = deletion.condition();
    // A DELETE runs in the server's background, where it cannot see a temporary table.
    for (String scratch : ClickHouseSession.scratchTablesIn(condition)) {
      condition = condition.replace(scratch, attempt.lasting(scratch));
    }
    // A lightweight DELETE only marks rows, which a projection would still show.
    String delete =
        original.definition().contains("PROJECTION ")
            ? "ALTER TABLE %s DELETE WHERE %s"
            : "DELETE FROM %s WHERE %s";
    CountedSql counted =
        new CountedSql(delete.formatted(attempt.copy(), condition), deletion.rows());
    session.execute(counted.sql());
    counted.verify(rowsBefore - session.count("SELECT count() FROM " + attempt.copy()));
  }

  private void insert(CommitAttempt attempt, RowWrites rows) {
    for (RowWrites.Insertion insertion : rows.insertions()) {
      CountedSql insert = insertion.into(attempt.copy());
      insert.verify(session.execute(insert.sql()));
    }
    rows.others().forEach(attempt::hold);
  }

  /**
   * Replaces a table with one of another definition, and keeps its head.
   *
   * @param rows a query for the columns that are not computed, in their order
   */
  void rebuild(String table, Function<StoredTable, String> definition, String rows) {
    Optional<Head> head = head(table);
    CommitAttempt attempt = attempt(table, head, head);
    attempt.run(
        () -> {
          StoredTable original = attempt.original();
          CopiedTable copied = CopiedTable.of(original, catalog.count(table, "1"));
          attempt.createCopy(definition.apply(original));
          CountedSql insert =
              new CountedSql("INSERT INTO " + attempt.copy() + " " + rows, copied.rows());
          attempt.durably(original, () -> insert.verify(session.execute(insert.sql())));
          attempt.swap(copied);
        });
    finish(table);
  }

  /** The note is the comment on the only column of the newest record's table. */
  @Override
  public String note(String table) {
    return seen(table)
        .newest()
        .flatMap(
            state ->
                session
                    .texts("SELECT comment" + catalog.fromSystem("columns", state.name()))
                    .stream()
                    .findFirst())
        .orElse("");
  }

  @Override
  public void saveNote(String table, String text) {
    String state = seen(table).newest().orElseThrow(TableTransaction::conflict).name();
    try {
      session.execute(
          "ALTER TABLE %s COMMENT COLUMN note %s"
              .formatted(catalog.relation(state), session.dialect().literal(text)));
    } catch (LockstepException e) {
      // Another run has just committed, which outdates the note.
      if (!ServerError.caused(e, ServerError.UNKNOWN_TABLE)) {
        throw e;
      }
    }
  }
}
