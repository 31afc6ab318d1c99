package dev.lockstep.connector.ledger;

import java.util.List;
import java.util.Map;

/**
 * The ledger (the saved list of loaded files), from which a source decides which files to read.
 * Immutable.
 *
 * @param entries the saved entries, with their states adjusted for this run
 * @param reading the current reading options, such as {@code delimiter}
 * @param mayPostpone whether files may be left for a later batch. That is safe only if the ledger
 *     will be saved, since it shows that they are still due.
 */
public record LoadedFiles(
    List<SourceFile> entries,
    Precedence precedence,
    Map<String, String> reading,
    boolean mayPostpone) {

  /** Which row wins when several batches have rows for one key. */
  public enum Precedence {
    /** There is no key, so all rows count. */
    KEYLESS,
    /** The row with the highest version wins, whatever the load order. */
    VERSION,
    FIRST_BATCH,
    LAST_BATCH,
    /**
     * No single row wins, as with partial records or a filter, so each batch needs its own merge.
     */
    EACH_IN_TURN;

    public boolean dependsOnOrder() {
      return this != KEYLESS && this != VERSION;
    }
  }

  public boolean isKeyless() {
    return precedence == Precedence.KEYLESS;
  }

  /** Whether the ledger lists a file below this folder, given relative to the source's folder. */
  public boolean hasFilesIn(String folder) {
    return entries.stream().anyMatch(file -> file.name().startsWith(folder + "/"));
  }
}
