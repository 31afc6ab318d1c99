package dev.lockstep.connector.ledger;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** The folder to which a table's files are moved once their rows are committed. */
public interface Archive {
  Path folder();

  /** Returns the tables whose files were archived most recently. */
  List<String> tables();

  /**
   * Moves every file that still matches its ledger entry into the archive, and returns those
   * entries. It must never overwrite a file.
   */
  List<SourceFile> take(List<SourceFile> ledger);

  /**
   * Returns the table's archived files whose content is not in the ledger, oldest first. Files
   * archived before the ledger's first file belong to an earlier table, and must be left out.
   *
   * @param before later files must be left out too, since a running sync may have loaded them
   */
  List<Path> unlisted(List<SourceFile> ledger, Instant before);
}
