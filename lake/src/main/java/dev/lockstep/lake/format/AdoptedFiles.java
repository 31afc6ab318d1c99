package dev.lockstep.lake.format;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/**
 * What another engine's write does to a table's list of files.
 *
 * @param added each new data file with its size in bytes
 */
public record AdoptedFiles(Map<Path, Long> added, Set<Path> removed) {
  /** Waits until the new files are on the disk, which Hadoop does not. */
  public AdoptedFiles forced() {
    added.keySet().forEach(Storage::force);
    added.keySet().stream().map(Storage::parent).distinct().forEach(Storage::force);
    return this;
  }
}
