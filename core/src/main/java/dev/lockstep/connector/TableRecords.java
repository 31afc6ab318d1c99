package dev.lockstep.connector;

import dev.lockstep.SyncResult;
import dev.lockstep.state.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a destination remembers about one table. Reading creates nothing. */
public interface TableRecords {
  /** Refuses state of a newer format. */
  Optional<TableState> state();

  /** The ledger of loaded files, by name. */
  Map<String, SourceFile> files();

  /** Newest first. */
  List<SyncResult> runs(int limit);

  /** Empties the ledger; part of a commit. */
  void forgetFiles();

  /** Logs a failed run by itself, if the destination has a log already. */
  void logFailure(SyncResult run);
}
