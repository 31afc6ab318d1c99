package dev.lockstep.connector;

import java.nio.file.Path;
import java.util.List;

/** Where a table's files go once their rows are committed. */
public interface Archive {
  Path folder();

  /** The tables whose files it took last. */
  List<String> tables();

  /**
   * Moves every file that is exactly as the ledger knows it, and returns their entries. No file is
   * ever overwritten.
   */
  List<SourceFile> take(List<SourceFile> ledger);
}
