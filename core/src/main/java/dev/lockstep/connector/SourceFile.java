package dev.lockstep.connector;

import java.util.Map;

/**
 * A file's entry in the ledger of loaded files.
 *
 * @param name its path below the source's folder
 * @param stamp cheap to get, and different whenever the content may be
 * @param digest of the content, which decides whether it has been loaded
 */
public record SourceFile(String name, String stamp, String digest) {
  /** Whether a ledger has this content under this name, or this very file under another. */
  public boolean isIn(Map<String, SourceFile> ledger) {
    SourceFile namesake = ledger.get(name);
    return namesake != null
        ? namesake.digest.equals(digest)
        : ledger.values().stream()
            .anyMatch(other -> other.digest.equals(digest) && other.stamp.equals(stamp));
  }
}
