package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.warehouse.clickhouse.CommitTables.Found;
import dev.lockstep.warehouse.clickhouse.CommitTables.Role;
import java.util.List;
import java.util.Optional;

/**
 * Ends {@link CommitAttempt}s: it finishes those that have swapped, and removes the others. Any run
 * may do so for any attempt, and may be killed after any statement.
 */
record Settlement(ClickHouseCatalog catalog, String table) {
  /** Finishes the attempts that have swapped, and disturbs no other. */
  void finishSwapped(CommitTables tables) {
    tables.attempts().forEach(attempt -> finishIfSwapped(attempt, tables));
    dropStatesBefore(tables.number(), tables);
  }

  /** Makes sure that these attempts commit nothing from now on, and returns the tables then. */
  CommitTables stop(List<String> attempts, CommitTables seen) {
    if (attempts.isEmpty()) {
      // The first look may have missed a record that was just being renamed.
      return new CommitTables(catalog, table);
    }
    for (String attempt : attempts) {
      // Dropping the copy could hit the replaced table, if the swap came in between.
      seen.of(attempt, Role.COPY)
          .ifPresent(copy -> rename(copy, CommitTables.name(Role.STOPPED, table, attempt)));
    }
    CommitTables tables = new CommitTables(catalog, table);
    for (String attempt : attempts) {
      // An attempt that has made its copy only since the first look will itself stop the caller.
      if (!finishIfSwapped(attempt, tables) && tables.of(attempt, Role.COPY).isEmpty()) {
        tables.of(attempt).forEach(left -> catalog.drop(left.name()));
      }
    }
    return new CommitTables(catalog, table);
  }

  private boolean finishIfSwapped(String attempt, CommitTables tables) {
    Optional<Found> next = tables.swapped(attempt);
    if (next.isEmpty()) {
      return false;
    }
    StateRecord record = next.get().record();
    try {
      tables.of(attempt).stream().filter(left -> left.role() == Role.WORK).forEach(this::release);
      record.replaced().ifPresent(replaced -> remove(attempt, tables, replaced));
    } catch (LockstepException e) {
      // Another run is doing the same.
      throw ServerError.caused(
              e,
              ServerError.UNKNOWN_TABLE,
              ServerError.TABLE_ALREADY_EXISTS,
              ServerError.NO_SUCH_DATA_PART)
          ? TableTransaction.conflict()
          : e;
    }
    rename(next.get(), CommitTables.name(Role.STATE, table, record.number()));
    return true;
  }

  /** Drops a work table. If its comment names another table, its rows go there first. */
  private void release(Found work) {
    if (!work.comment().isEmpty()) {
      List<String> partitions = catalog.parts(work.name(), "DISTINCT partition_id", "1");
      try {
        catalog.move(work.name(), partitions, catalog.relation(work.comment()));
      } catch (LockstepException e) {
        // A table that somebody has dropped needs no rows.
        if (!ServerError.caused(e, ServerError.UNKNOWN_TABLE)) {
          throw e;
        }
      }
    }
    catalog.drop(work.name());
  }

  private void remove(String attempt, CommitTables tables, CopiedTable replaced) {
    Optional<Found> attached = tables.of(attempt, Role.COPY, Role.STOPPED);
    for (Role role : List.of(Role.COPY, Role.STOPPED)) {
      ReplacedTable old =
          new ReplacedTable(catalog, table, CommitTables.name(role, table, attempt), replaced);
      if (attached.isPresent() ? attached.get().role() == role : old.attachIfDetached()) {
        old.remove();
      }
    }
  }

  /** Does nothing if the table is gone, because its own run or another has come first. */
  private void rename(Found from, String to) {
    try {
      catalog
          .engine()
          .execute("RENAME TABLE " + catalog.relation(from.name()) + " TO " + catalog.relation(to));
    } catch (LockstepException e) {
      if (!ServerError.caused(e, ServerError.UNKNOWN_TABLE, ServerError.TABLE_ALREADY_EXISTS)) {
        throw e;
      }
    }
  }

  private void dropStatesBefore(long number, CommitTables tables) {
    tables.all(Role.STATE).stream()
        .filter(state -> state.record().number() < number)
        .forEach(state -> catalog.drop(state.name()));
  }
}
