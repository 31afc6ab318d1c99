package dev.lockstep.connector;

import java.util.Map;

/** Where a table's files go once their rows are committed. */
public interface Archive {
  /** Moves every file that is exactly as the ledger knows it. No file is ever overwritten. */
  void take(Map<String, SourceFile> ledger);
}
