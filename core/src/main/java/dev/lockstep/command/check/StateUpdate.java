package dev.lockstep.command.check;

import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.state.TableState;
import java.util.function.Supplier;

/** Has the last word on the state that a heal or a repair commits. It may throw to roll back. */
interface StateUpdate {
  /** For a table that keeps no checksum. */
  StateUpdate NONE = (changes, write) -> write.get();

  /**
   * Runs inside the commit.
   *
   * @param write applies the changes, and gives the state that usually follows
   */
  TableState around(ClassifiedRows changes, Supplier<TableState> write);
}
