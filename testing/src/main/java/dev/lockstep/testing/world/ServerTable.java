package dev.lockstep.testing.world;

import dev.lockstep.testing.TestDatabase;
import java.util.List;

/** A source table on a server, where other sessions can work while Lockstep reads. */
abstract class ServerTable extends SourceTable {
  ServerTable(Setup setup, TestDatabase database) {
    super(setup, database);
  }

  /** Statements that empty the table or a part of it, and put the same rows back. */
  abstract List<String> reload();

  /** Statements that write the table anew, with the same columns and rows. */
  abstract List<String> rewrite();

  /** A query that finds a row while any session waits for a lock on a table. */
  abstract String lockWaits();
}
