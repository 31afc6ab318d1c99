package dev.lockstep.command.check;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.state.TableState;
import java.util.List;
import java.util.function.Supplier;

/**
 * Adjusts the state that a heal or a repair commits. An implementation may throw to roll the commit
 * back.
 */
interface StateUpdate {
  /** For a table that keeps no checksum. */
  StateUpdate NONE = (changes, write) -> write.get();

  /**
   * Calls {@code write} and returns the state to save. It runs inside the commit.
   *
   * @param write applies the changes, and returns the default new state
   */
  TableState around(ClassifiedRows changes, Supplier<TableState> write);

  /** Returns the list of loaded files to save with the state; empty if it stays as it is. */
  default List<SourceFile> ledger() {
    return List.of();
  }
}
