package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.RowWrites;
import dev.lockstep.warehouse.clickhouse.CommitTables.Role;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One try to commit, on a server that has neither transactions nor locks. Not thread-safe.
 *
 * <p>An attempt first creates a table: the target's copy, or its record if no row changes. It then
 * stops every other attempt by taking that table away, and checks that the head is still its base.
 * Of two attempts at least one sees the other, so only one can take the last step, which needs the
 * table: to swap the copy with the target, or to rename the record.
 */
final class CommitAttempt {
  private final ClickHouseCatalog catalog;
  private final ClickHouseSession session;
  private final String table;
  private final Optional<Commits.Head> base;
  private final Optional<Commits.Head> next;
  private final Settlement settlement;
  private final String id = Digest.of(UUID.randomUUID().toString());
  private final CommitTables before;
  private final long number;
  private String copyUuid = "";
  private int workTables;

  CommitAttempt(
      ClickHouseCatalog catalog,
      String table,
      CommitTables before,
      Optional<Commits.Head> base,
      Optional<Commits.Head> next) {
    this.catalog = catalog;
    this.session = catalog.engine();
    this.table = table;
    this.base = base;
    this.next = next;
    this.settlement = new Settlement(catalog, table);
    this.before = before;
    this.number = before.number() + 1;
  }

  /** Takes the steps. If they commit, {@link Settlement#finishSwapped} removes their tables. */
  void run(Runnable steps) {
    requireBase(before);
    catalog.ensureSchema();
    try {
      steps.run();
    } catch (LockstepException failure) {
      throwUnlessCommitted(failure);
    }
  }

  /** Stops this attempt, whose last statement may still be on its way, and sees how far it got. */
  private void throwUnlessCommitted(LockstepException failure) {
    CommitTables now;
    try {
      now = settlement.stop(List.of(id), new CommitTables(catalog, table));
    } catch (LockstepException unknown) {
      failure.addSuppressed(unknown);
      throw failure;
    }
    // Another run that has stopped this one shows only as a missing table.
    boolean hasLost =
        ServerError.caused(failure, ServerError.UNKNOWN_TABLE, ServerError.TABLE_ALREADY_EXISTS)
            || now.number() >= number
            || !now.attempts().isEmpty();
    if (next.equals(base) || !now.head().equals(next)) {
      throw hasLost ? TableTransaction.conflict() : failure;
    }
  }

  private void requireBase(CommitTables tables) {
    if (tables.number() != number - 1
        || !tables.head().map(Commits.Head::id).equals(base.map(Commits.Head::id))) {
      throw TableTransaction.conflict();
    }
  }

  private String relation(Role role, Object suffix) {
    return catalog.relation(CommitTables.name(role, table, suffix));
  }

  /** The quoted name for the table that will take the target's place. */
  String copy() {
    return relation(Role.COPY, id);
  }

  private String newWorkTable() {
    return relation(Role.WORK, id + "_" + workTables++);
  }

  /** Returns a table with a scratch table's rows, which the server's background tasks can read. */
  String lasting(String scratch) {
    String work = newWorkTable();
    session.execute(
        "CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() EMPTY AS SELECT * FROM %s"
            .formatted(work, scratch));
    link(work, scratch);
    return work;
  }

  /** Gives a table the parts of another. They are linked, so this copies no data. */
  void link(String relation, String from) {
    session.execute("ALTER TABLE " + relation + " ATTACH PARTITION ALL FROM " + from);
  }

  /** Stores rows that go to another table after the swap, even if this run is killed by then. */
  void hold(RowWrites.OtherInsert insert) {
    String to = catalog.tableOf(insert.relation());
    if (!to.startsWith(TableSpec.RESERVED_PREFIX)) {
      StoredTable.read(catalog, to).ifPresent(StoredTable::requireSwappable);
    }
    String work = newWorkTable();
    session.execute(
        "CREATE TABLE %s AS %s COMMENT %s"
            .formatted(work, insert.relation(), session.dialect().literal(to)));
    session.execute(insert.rows().into(work).sql());
  }

  /**
   * Creates the {@link #copy}, empty, and stops the other attempts.
   *
   * @param definition what follows the name in CREATE TABLE
   */
  void createCopy(String definition) {
    session.execute("CREATE TABLE " + copy() + definition);
    stopOthers();
  }

  /**
   * Runs writes to the copy so that they are on disk before the record, which always is.
   *
   * @param original its settings are the copy's, before and afterwards
   */
  void durably(StoredTable original, Runnable writes) {
    List<String> missing =
        Settings.DURABLE.stream()
            .filter(setting -> !original.definition().contains(" " + setting + " = "))
            .toList();
    if (missing.isEmpty()) {
      writes.run();
      return;
    }
    session.execute("ALTER TABLE " + copy() + " MODIFY SETTING " + Settings.turnedOn(missing));
    writes.run();
    session.execute("ALTER TABLE " + copy() + " RESET SETTING " + String.join(", ", missing));
  }

  /** Must follow the creation of the copy or the record. */
  private void stopOthers() {
    CommitTables tables = new CommitTables(catalog, table);
    requireBase(tables);
    if (tables.of(id, Role.COPY, Role.NEXT).isEmpty()) {
      // Another run has stopped this one. A record without the copy's UUID would count as swapped.
      throw TableTransaction.conflict();
    }
    copyUuid = tables.of(id, Role.COPY).map(CommitTables.Found::uuid).orElse("");
    List<String> others = tables.attempts().stream().filter(other -> !other.equals(id)).toList();
    requireBase(settlement.stop(others, tables));
  }

  /** Returns the target as it is now, or throws if it cannot be swapped. */
  StoredTable original() {
    StoredTable stored = StoredTable.read(catalog, table).orElseThrow(TableTransaction::conflict);
    stored.requireSwappable();
    if (!stored.isSettled()) {
      throw Errors.retryable(
          "The table \"%s\" has an unfinished mutation, so nothing was committed. Wait for it, or end it with KILL MUTATION.",
          table);
    }
    return stored;
  }

  /** Commits by a swap, unless another program has written to the target since it was copied. */
  void swap(CopiedTable copied) {
    writeRecord(copyUuid, before.tableId(copied.uuid()), true, Optional.of(copied));
    if (!copied.isUnchanged(catalog, original())) {
      throw TableTransaction.conflict();
    }
    session.execute("EXCHANGE TABLES " + copy() + " AND " + catalog.relation(table));
  }

  /** Commits by giving the copy the name of the target, which does not exist yet. */
  void publish(String tableId) {
    writeRecord(copyUuid, tableId, true, Optional.empty());
    session.execute("RENAME TABLE " + copy() + " TO " + catalog.relation(table));
  }

  /** Commits the head alone. */
  void saveState() {
    String uuid = before.targetUuid().orElse("");
    writeRecord(uuid, before.tableId(uuid), false, Optional.empty());
    stopOthers();
    session.execute(
        "RENAME TABLE " + relation(Role.NEXT, id) + " TO " + relation(Role.STATE, number));
  }

  private void writeRecord(
      String uuid, String tableId, boolean movesTable, Optional<CopiedTable> replaced) {
    StateRecord record = new StateRecord(table, number, next, uuid, tableId, movesTable, replaced);
    session.execute(
        "CREATE TABLE %s (note String) ENGINE = Null COMMENT %s"
            .formatted(relation(Role.NEXT, id), session.dialect().literal(record.toComment())));
  }
}
