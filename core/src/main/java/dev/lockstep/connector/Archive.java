package dev.lockstep.connector;

import java.nio.file.Path;
import java.time.Instant;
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

  /**
   * Returns the table's archived files whose content the ledger lacks, oldest first. Those that
   * came before the ledger's first file belong to an earlier table, and are left out.
   *
   * @param before later files are left out too, since a running sync may have loaded them
   */
  List<Path> unlisted(List<SourceFile> ledger, Instant before);
}
