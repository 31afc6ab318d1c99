package dev.lockstep.connector;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state that is committed in the same transaction as a table's rows.
 *
 * @param files the whole list of loaded files; empty if it stays as it is
 * @param run the entry for the run history; it replaces any entry with the same id
 * @param isIdle true if no row changed in a round of a loop, so that a state that is already stored
 *     need not be written
 */
public record Commit(
    TableState state, List<SourceFile> files, @Nullable RunRecord run, boolean isIdle) {
  public Commit(TableState state, List<SourceFile> files, @Nullable RunRecord run) {
    this(state, files, run, false);
  }

  public static Commit of(TableState state) {
    return new Commit(state, List.of(), null);
  }
}
