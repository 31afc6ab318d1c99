package dev.lockstep.connector;

import java.util.List;
import java.util.Map;

/**
 * A ledger of loaded files, as a source consults it. Immutable.
 *
 * @param entries with the states that this run has given their rows
 * @param reading the reading options that are set now
 * @param mayPostpone whether files may be left for a next batch, which only a saved ledger leads to
 */
public record LoadedFiles(
    List<SourceFile> entries,
    Precedence precedence,
    Map<String, String> reading,
    boolean mayPostpone) {

  /** What decides between the rows that several batches have for one key. */
  public enum Precedence {
    /** There is no key, so all rows count. */
    KEYLESS,
    /** The version, whatever the order. */
    VERSION,
    FIRST_BATCH,
    LAST_BATCH,
    /** No single row does, as with patches or a filter: each batch needs a merge of its own. */
    EACH_IN_TURN;

    public boolean dependsOnOrder() {
      return this != KEYLESS && this != VERSION;
    }
  }

  public boolean isKeyless() {
    return precedence == Precedence.KEYLESS;
  }

  /** Whether it lists a file below a folder, which is named as the files are. */
  public boolean hasFilesIn(String folder) {
    return entries.stream().anyMatch(file -> file.name().startsWith(folder + "/"));
  }
}
