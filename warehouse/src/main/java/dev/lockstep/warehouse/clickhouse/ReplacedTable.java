package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table that a commit has swapped out. Another program may have written to it just before the
 * swap, or by an INSERT that began before the swap and ends after it.
 *
 * @param name its name since the swap
 * @param copied what it was when the commit copied it
 */
record ReplacedTable(ClickHouseCatalog catalog, String target, String name, CopiedTable copied) {
  private static final List<String> MERGE_LIMITS =
      List.of("max_bytes_to_merge_at_max_space_in_pool", "max_number_of_merges_with_ttl_in_pool");

  /** Finds those settings in a CREATE statement, which always has another before or after them. */
  static final Pattern MERGE_SETTINGS =
      Pattern.compile(
          "(?<=SETTINGS )(?:%1$s, )++|, %1$s"
              .formatted("(?:" + String.join("|", MERGE_LIMITS) + ") = [^, ]+"));

  /** Tells the rows that a killed run has removed from those that another program has. */
  private static final String BEING_EMPTIED = "COMMENT 'Lockstep is emptying this table'";

  /**
   * Returns whether the table existed, out of sight, because a run was killed while it removed it.
   */
  boolean attachIfDetached() {
    try {
      execute("ATTACH TABLE %s");
      return true;
    } catch (LockstepException e) {
      if (ServerError.caused(
          e, ServerError.CANNOT_GET_CREATE_TABLE_QUERY, ServerError.UNKNOWN_TABLE)) {
        return false;
      }
      throw e;
    }
  }

  /** Drops the table, after moving the rows that came late into the target. */
  void remove() {
    // A merge could mix late rows with copied ones, and a TTL's could look like a DROP PARTITION.
    execute("ALTER TABLE %s MODIFY SETTING %s", Sql.list(MERGE_LIMITS, limit -> limit + " = 0"));
    // This returns once every statement that uses the table has ended. No later one has its name.
    execute("DETACH TABLE %s SYNC");
    execute("ATTACH TABLE %s");
    StoredTable stored = StoredTable.read(catalog, name).orElseThrow(TableTransaction::conflict);
    if (!stored.uuid().equals(copied.uuid()) || !stored.isSettled() || stored.hasDetachedParts()) {
      throw cannotTell();
    } else if (copied.isUnchanged(catalog, stored)) {
      execute("DROP TABLE %s");
      return;
    }
    if (!stored.definition().endsWith(BEING_EMPTIED)) {
      requireOnlyLateRows(stored);
      execute("ALTER TABLE %s MODIFY " + BEING_EMPTIED);
    }
    moveLateRows();
    execute("DROP TABLE IF EMPTY %s");
  }

  private String isLate() {
    return "min_block_number > " + copied.lastBlock();
  }

  private String wasCopied() {
    return StoredTable.LAST_BLOCK + " <= " + copied.lastBlock();
  }

  private void requireOnlyLateRows(StoredTable stored) {
    String isMixed = "NOT (" + isLate() + " OR " + wasCopied() + ")";
    if (copied.hasLostNothing(catalog, stored) && catalog.parts(name, "name", isMixed).isEmpty()) {
      return;
    }
    // Another run may have begun to empty the table since this one looked.
    throw StoredTable.read(catalog, name)
            .filter(now -> !now.definition().endsWith(BEING_EMPTIED))
            .isPresent()
        ? cannotTell()
        : TableTransaction.conflict();
  }

  /** A part is dropped or moved in one step, so no row is moved twice. */
  private void moveLateRows() {
    for (String part : catalog.parts(name, "name", wasCopied())) {
      execute("ALTER TABLE %s DROP PART %s", literal(part));
    }
    List<String> partitions = catalog.parts(name, "DISTINCT partition_id", "1");
    if (!catalog.parts(name, "name", "NOT " + isLate()).isEmpty()) {
      throw cannotTell();
    }
    try {
      catalog.move(name, partitions, catalog.relation(target));
    } catch (LockstepException e) {
      // The target has other columns by now, or is gone.
      throw e.kind() == LockstepException.Kind.TRANSIENT || !catalog.exists(name)
          ? e
          : cannotTell();
    }
  }

  private LockstepException cannotTell() {
    return Errors.refused(
        "Another program changed \"%s\" just as a commit replaced it. The commit stands, and lacks that change. The table as that program left it is %s. Compare the two, repeat the change, drop the old table, and run again.",
        target, catalog.relation(name));
  }

  private String literal(String text) {
    return catalog.engine().dialect().literal(text);
  }

  /** Runs a statement whose first placeholder is this table. */
  private void execute(String template, String... more) {
    catalog
        .engine()
        .execute(
            template.formatted(
                Stream.concat(Stream.of(catalog.relation(name)), Stream.of(more)).toArray()));
  }
}
