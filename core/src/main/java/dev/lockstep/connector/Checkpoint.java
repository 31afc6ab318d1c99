package dev.lockstep.connector;

import dev.lockstep.state.RunRecord;
import dev.lockstep.state.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What commits together with a table's rows.
 *
 * @param files entries to add to the ledger, or to replace in it
 * @param run the entry for the history, in place of any with its id
 */
public record Checkpoint(TableState state, List<SourceFile> files, @Nullable RunRecord run) {
  public static Checkpoint of(TableState state) {
    return new Checkpoint(state, List.of(), null);
  }
}
